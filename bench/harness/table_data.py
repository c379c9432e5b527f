"""DuckDB queries that make the inputs of bench/tables. Each value is a hash of its row's number."""

WORDS = (
    "the of and to about above across after along among around before bold careful daring even "
    "final fluffy idle ironic pending quick quiet regular silent slow special thin unusual "
    "accounts deposits foxes ideas packages pearls requests sleep wake haggle nag"
)


def _below(limit: int, salt: int) -> str:
    return f"(hash(i * 64 + {salt}) % {limit})::BIGINT"


def _one_of(choices: str, salt: int, separator: str = ",") -> str:
    values = choices.split(separator)
    return f"{values}[1 + {_below(len(values), salt)}]"


def _words(count: int, salt: int) -> str:
    return f"concat_ws(' ', {', '.join(_one_of(WORDS, salt + i, ' ') for i in range(count))})"


def numbers(rows: int) -> str:
    """Makes the table that the other queries read. All threads scan it, unlike a `range`."""
    return f"CREATE OR REPLACE TABLE numbers AS FROM range({rows}) AS numbers(i)"


def lineitem(rows: int) -> str:
    """The columns, types and numbers of distinct values follow TPC-H's largest table."""
    shipped = f"DATE '1992-01-02' + {_below(2526, 0)}::INT"
    cents = "({} / 100)::DECIMAL(15, 2)".format
    return f"""SELECT i // 4 AS orderkey, {_below(rows // 30 + 1, 1)} AS partkey,
        {_below(rows // 600 + 1, 2)} AS suppkey, i % 4 + 1 AS linenumber,
        (1 + {_below(50, 3)})::DECIMAL(15, 2) AS quantity,
        {cents(f"(90000 + {_below(10_000_000, 4)})")} AS extendedprice,
        {cents(_below(11, 5))} AS discount, {cents(_below(9, 6))} AS tax,
        {_one_of("A,N,R", 7)} AS returnflag, {_one_of("F,O", 8)} AS linestatus,
        {shipped} AS shipdate, {shipped} + {_below(60, 9)}::INT AS commitdate,
        {shipped} + {_below(30, 10)}::INT AS receiptdate,
        {_one_of("DELIVER IN PERSON,COLLECT COD,NONE,TAKE BACK RETURN", 11)} AS shipinstruct,
        {_one_of("AIR,FOB,MAIL,RAIL,REG AIR,SHIP,TRUCK", 12)} AS shipmode,
        left({_words(7, 13)}, 10 + {_below(34, 20)}) AS comment
        FROM numbers"""


def events(nested: bool) -> str:
    """Rows with a `score`, which is within the struct `user` if they are `nested`."""
    user = f"name := {_words(1, 0)}, score := {_below(10**9, 1)} / 100"
    return f"""SELECT i AS id, TIMESTAMP '2024-01-01' + to_seconds({_below(10**7, 2)}) AS time,
        {f"struct_pack({user}) AS user" if nested else f"unnest(struct_pack({user}))"},
        {_words(8, 3)} AS text FROM numbers"""
