#include <arrow/extension_type.h>
#include <arrow/ipc/writer.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>

#include <algorithm>
#include <limits>
#include <span>

#include "objects.hpp"

namespace gpusort::module_abi {
namespace {

using GroupNode = parquet::schema::GroupNode;
using NodePtr = parquet::schema::NodePtr;

constexpr const char* kArrowSchemaKey = "ARROW:schema";
constexpr const char* kSparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata";

/// Arrow takes a group such as a VARIANT for a plain struct. `leaf` is the group's first.
std::shared_ptr<const parquet::LogicalType> own_or_model_type(
    const parquet::schema::Node& group, const parquet::SchemaDescriptor& model, int leaf) {
  if (!group.logical_type()->is_none() || leaf >= model.num_columns()) return group.logical_type();
  for (const auto* old = model.Column(leaf)->schema_node()->parent(); old != nullptr;
       old = old->parent()) {
    if (old->logical_type()->is_variant() && old->name() == group.name() &&
        old->path()->ToDotVector().size() == group.path()->ToDotVector().size())
      return old->logical_type();
  }
  return group.logical_type();
}

/// Gives the leaves below `node` the types that they have in `model`, where Arrow's types have no
/// place for them: ENUM, INT96 or a decimal in an integer, say. `leaf` counts the leaves.
NodePtr with_model_types(const NodePtr& node, const parquet::SchemaDescriptor& model, int& leaf) {
  if (node->is_group()) {
    const auto& group = static_cast<const GroupNode&>(*node);
    const auto type = own_or_model_type(*node, model, leaf);
    parquet::schema::NodeVector fields;
    for (int i = 0; i < group.field_count(); ++i)
      fields.push_back(with_model_types(group.field(i), model, leaf));
    return GroupNode::Make(node->name(), node->repetition(), fields,
                           type->is_none() ? nullptr : type, node->field_id());
  }
  if (leaf >= model.num_columns()) return node;
  const parquet::ColumnDescriptor& old = *model.Column(leaf++);
  const auto& own = static_cast<const parquet::schema::PrimitiveNode&>(*node);
  const bool is_stored_alike = old.physical_type() == own.physical_type() &&
                               (old.physical_type() != parquet::Type::FIXED_LEN_BYTE_ARRAY ||
                                old.type_length() == own.type_length());
  const bool is_integer =
      old.physical_type() == parquet::Type::INT32 || old.physical_type() == parquet::Type::INT64;
  if (!is_stored_alike && old.physical_type() != parquet::Type::INT96 &&
      !(is_integer && old.logical_type()->is_decimal()))
    return node;
  return parquet::schema::PrimitiveNode::Make(node->name(), node->repetition(), old.logical_type(),
                                              old.physical_type(), old.type_length(),
                                              node->field_id());
}

/// Whether the writer of `chunk` found a dictionary of no use, or gave it up.
bool has_direct_values(const parquet::ColumnChunkMetaData& chunk) {
  return !chunk.has_dictionary_page() ||
         std::ranges::any_of(chunk.encoding_stats(), [](const parquet::PageEncodingStats& pages) {
           return pages.page_type != parquet::PageType::DICTIONARY_PAGE &&
                  pages.encoding != parquet::Encoding::RLE_DICTIONARY &&
                  pages.encoding != parquet::Encoding::PLAIN_DICTIONARY;
         });
}

/// Adds whether each leaf of `type` is a dictionary.
void list_dictionaries(const arrow::DataType& type, std::vector<bool>& leaves) {
  if (type.storage_id() != type.id())
    return list_dictionaries(*static_cast<const arrow::ExtensionType&>(type).storage_type(),
                             leaves);
  if (type.num_fields() == 0) leaves.push_back(type.id() == arrow::Type::DICTIONARY);
  for (const auto& field : type.fields()) list_dictionaries(*field->type(), leaves);
}

std::vector<bool> dictionaries_of(const arrow::Schema& schema) {
  std::vector<bool> leaves;
  for (const auto& field : schema.fields()) list_dictionaries(*field->type(), leaves);
  return leaves;
}

/// Gives each column the codec and the encoding that it has in the model's first row group.
void follow_model(parquet::WriterProperties::Builder& properties, const Output& output,
                  const parquet::SchemaDescriptor& schema, const parquet::FileMetaData& model) {
  std::vector<bool> needs_dictionary = dictionaries_of(*output.stated_schema);
  // Sorted, the first key has long runs, which only a dictionary's indices shorten.
  if (output.writing.sorting_count > 0) needs_dictionary.at(output.writing.sorting->leaf) = true;

  const auto group = model.RowGroup(0);
  for (int leaf = 0; leaf < std::min(group->num_columns(), schema.num_columns()); ++leaf) {
    const auto chunk = group->ColumnChunk(leaf);
    const auto path = schema.Column(leaf)->path();
    if (!output.codec) {
      if (leaf == 0) properties.compression(chunk->compression());
      properties.compression(path, chunk->compression());
    }
    if (needs_dictionary.at(leaf) || !has_direct_values(*chunk)) continue;
    properties.disable_dictionary(path);
    for (const parquet::Encoding::type encoding : chunk->encodings()) {
      const bool is_special = (encoding >= parquet::Encoding::DELTA_BINARY_PACKED &&
                               encoding <= parquet::Encoding::DELTA_BYTE_ARRAY) ||
                              encoding == parquet::Encoding::BYTE_STREAM_SPLIT;
      if (is_special && chunk->type() == schema.Column(leaf)->physical_type())
        properties.encoding(path, encoding);
    }
  }
}

std::shared_ptr<arrow::KeyValueMetadata> metadata_for(Context& context, const Output& output,
                                                      const Reader& model) {
  const auto& old = model.footer ? model.footer->key_value_metadata() : model.schema->metadata();
  const auto metadata = old ? old->Copy() : std::make_shared<arrow::KeyValueMetadata>();
  // Spark would go by that list, and so hide the columns that came from paths.
  if (output.schema->num_fields() > model.schema->num_fields() &&
      metadata->Contains(kSparkSchemaKey))
    check(metadata->Delete(kSparkSchemaKey));
  if (!model.footer || metadata->Contains(kArrowSchemaKey)) {
    const auto schema = value_of(arrow::ipc::SerializeSchema(*output.stated_schema, &context.pool));
    check(metadata->Set(kArrowSchemaKey, arrow::util::base64_encode(schema->ToString())));
  }
  return metadata;
}

class ParquetWriter final : public Writer {
 public:
  ParquetWriter(Context& context, const Output& output) {
    const auto& model = static_cast<const Reader&>(*output.writing.model);
    const auto arrow_properties = parquet::ArrowWriterProperties::Builder()
                                      .set_use_threads(context.threads != nullptr)
                                      ->set_executor(context.threads.get())
                                      ->build();
    parquet::WriterProperties::Builder properties;
    properties.memory_pool(&context.pool)
        ->max_row_group_length(std::numeric_limits<std::int64_t>::max())
        ->compression(output.codec.value_or(arrow::Compression::SNAPPY))
        ->enable_write_page_index()
        ->enable_page_checksum();
    // An ordered dictionary must be whole, or its order is lost.
    if (std::ranges::count(dictionaries_of(*output.schema), true) > 0)
      properties.dictionary_pagesize_limit(std::numeric_limits<std::int32_t>::max());
    if (output.writing.level != 0) properties.compression_level(output.level);

    std::shared_ptr<parquet::SchemaDescriptor> columns;
    check(parquet::arrow::ToParquetSchema(output.schema.get(), *properties.build(),
                                          *arrow_properties, &columns));
    if (int leaf = 0; model.footer) {
      columns->Init(
          with_model_types(NodePtr(columns->schema_root()), *model.footer->schema(), leaf));
      if (model.footer->num_row_groups() > 0)
        follow_model(properties, output, *columns, *model.footer);
    }
    std::vector<parquet::SortingColumn> sorting;
    for (const SortingColumn& key :
         std::span(output.writing.sorting, output.writing.sorting_count)) {
      if (columns->Column(key.leaf)->sort_order() == parquet::SortOrder::UNKNOWN) break;
      sorting.push_back({key.leaf, key.descending, key.nulls_first});
    }
    properties.set_sorting_columns(sorting);

    auto pages = parquet::ParquetFileWriter::Open(
        output.stream, std::static_pointer_cast<GroupNode>(columns->schema_root()),
        properties.build(), metadata_for(context, output, model));
    check(parquet::arrow::FileWriter::Make(&context.pool, std::move(pages), output.schema,
                                           arrow_properties, &file_));
  }

  void write(const arrow::RecordBatch& batch) override {
    if (std::exchange(needs_group_, false)) check(file_->NewBufferedRowGroup());
    check(file_->WriteRecordBatch(batch));
  }
  void end_group() override { needs_group_ = true; }
  void finish() override { check(file_->Close()); }

 private:
  std::unique_ptr<parquet::arrow::FileWriter> file_;
  bool needs_group_ = true;
};

}  // namespace

std::unique_ptr<Writer> create_parquet(Context& context, const Output& output) {
  return std::make_unique<ParquetWriter>(context, output);
}

}  // namespace gpusort::module_abi
