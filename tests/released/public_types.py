"""Describes the types of the public headers, from the debug information that g++ makes of them."""

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field

ENTRY = re.compile(r" <(\d+)><(\w+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)")
ATTRIBUTE = re.compile(r" +<\w+> +DW_AT_(\w+) *: (?:\(indirect[^)]*\): )?(.*)")
CLASSES = ("class_type", "structure_type", "union_type")
ENGLISH = os.environ | {"LC_ALL": "C"}


@dataclass
class Entry:
    tag: str
    attributes: dict = field(default_factory=dict)
    children: list = field(default_factory=list)

    @property
    def name(self):
        return self.attributes.get("name", "")


def _debug_entries(include):
    """Returns the entries by their offsets. The first is the root."""
    with tempfile.NamedTemporaryFile(suffix=".o") as compiled:
        flags = [
            "-std=c++20",
            "-g",
            "-fno-eliminate-unused-debug-types",
            "-femit-class-debug-always",
        ]
        subprocess.run(
            ["g++", *flags, f"-I{include}", "-xc++", "-c", "-", "-o", compiled.name],
            input=b"#include <gpusort/gpusort.hpp>\n#include <gpusort/gpusort.h>\n",
            check=True,
        )
        command = ["readelf", "--debug-dump=info", "--dwarf-depth=5", compiled.name]
        dump = subprocess.check_output(command, text=True, env=ENGLISH)
    entries, path = {}, []
    for line in dump.splitlines():
        if found := ENTRY.match(line):
            entry = entries[f"<0x{found[2]}>"] = Entry(found[3])
            path[int(found[1]) :] = [entry]
            if len(path) > 1:
                path[-2].children.append(entry)
        elif found := ATTRIBUTE.match(line):
            path[-1].attributes[found[1]] = found[2].strip()
    return entries


def describe(include):
    """Maps each class to its size and members, and each enum and enumerator to a number."""
    entries = _debug_entries(include)

    def member_text(member):
        # Libraries spell the default arguments of templates differently, so only the first counts.
        kind = entries[member.attributes["type"]]
        spelling = re.sub(r"__cxx11::|std::|gpusort::", "", kind.name or kind.tag)
        spelling = re.sub(r"basic_string<[^>]*>( >)?", "string", spelling)
        spelling = re.sub(r"\s*[,>].*", ">", spelling)
        offset = member.attributes.get("data_member_location", "0")
        return f"{offset} {spelling} {member.name}".strip()

    def facts(entry, scope):
        name = scope + entry.name
        size = entry.attributes.get("byte_size")
        if entry.tag == "enumerator":
            yield name, entry.attributes["const_value"]
        elif entry.tag == "enumeration_type":
            yield name, f"{size} bytes"
        elif entry.tag in CLASSES and size and entry.name:  # A lambda has no name.
            members = [
                member_text(child)
                for child in entry.children
                if child.tag in ("member", "inheritance") and "declaration" not in child.attributes
            ]
            yield name, "; ".join([f"{size} bytes", *members])
        if entry.tag in ("namespace", "enumeration_type", *CLASSES):
            for child in entry.children:
                yield from facts(child, f"{name}::")

    root = next(iter(entries.values()))
    ours = (entry for entry in root.children if entry.name.startswith("gpusort"))
    return dict(fact for entry in ours for fact in facts(entry, ""))
