/* The manifests that .NET's EventSource logs about itself, in pieces. */
#include "base/sorted.h"
#include "import/etl/providers/providers.h"
#include "manifest/manifest.h"

enum {
	PIECE_ID = 65534,
	PIECE_OPCODE = 254,
	FORMAT_XML = 1,
};

struct piece {
	struct guid provider;
	uint32_t pid;
	uint16_t count;
	uint16_t index;
	GBytes *text;
};

struct embedded {
	GArray *pieces;
	GPtrArray *schemas;
};

static void clear_piece(void *piece)
{
	g_bytes_unref(((struct piece *)piece)->text);
}

static void begin(struct import *import)
{
	import->embedded = g_new(struct embedded, 1);
	*import->embedded = (struct embedded){ g_array_new(false, false, sizeof(struct piece)),
					       schema_list_new() };
	g_array_set_clear_func(import->embedded->pieces, clear_piece);
}

bool embedded_is_piece(const struct etl_descriptor *descriptor)
{
	return descriptor->id == PIECE_ID && descriptor->opcode == PIECE_OPCODE;
}

void embedded_survey_piece(struct import *import, const struct etl_record *record)
{
	struct cursor in = record->payload;
	bool is_xml = (cursor_le32(&in) & UINT8_MAX) == FORMAT_XML;
	struct piece piece = { etl_record_descriptor(record).guid, record->pid, cursor_le16(&in) };

	piece.index = cursor_le16(&in);
	if (!is_xml || in.failed)
		return;
	piece.text = g_bytes_new(in.at, cursor_left(&in));
	g_array_append_val(import->embedded->pieces, piece);
}

static int compare_manifests(const struct piece *a, const struct piece *b)
{
	return memcmp(&a->provider, &b->provider, sizeof(a->provider))
		       ?: COMPARE(a->pid, b->pid) ?: COMPARE(a->count, b->count);
}

static int compare_pieces(const void *a, const void *b)
{
	return compare_manifests(a, b)
		       ?: COMPARE(((const struct piece *)a)->index,
				  ((const struct piece *)b)->index);
}

/* Each process logs its own, maybe again and again. One that lacks a piece is no use. */
static void parse_manifests(struct import *import)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
							   (GDestroyNotify)g_bytes_unref, NULL);
	g_autoptr(GByteArray) text = g_byte_array_new();
	const struct piece *last = NULL;

	g_array_sort(import->embedded->pieces, compare_pieces);
	FOR_EACH_IN(const struct piece, piece, import->embedded->pieces) {
		bool goes_on = last && !compare_manifests(last, piece);

		if (piece->index != (goes_on ? last->index + 1 : 0))
			continue;
		last = piece;
		g_byte_array_set_size(text, goes_on ? text->len : 0);
		g_byte_array_append(text, g_bytes_get_data(piece->text, NULL),
				    g_bytes_get_size(piece->text));
		if (piece->index + 1 != piece->count ||
		    text->len > LARGEST_MANIFEST_MB * BYTES_PER_MB)
			continue;
		g_autoptr(GBytes) manifest = g_bytes_new(text->data, text->len);

		if (g_hash_table_add(seen, g_bytes_ref(manifest)))
			error_free(manifest_parse("", manifest, import->embedded->schemas));
	}
}

struct event_type *embedded_complete(struct import *import, struct event_type *type)
{
	if (import->embedded->pieces->len)
		parse_manifests(import);
	g_array_set_size(import->embedded->pieces, 0);
	return schemas_complete(import->embedded->schemas, type);
}

static void finish(struct import *import)
{
	g_array_unref(import->embedded->pieces);
	g_ptr_array_unref(import->embedded->schemas);
	g_free(import->embedded);
}

const struct area embedded_area = { .begin = begin, .finish = finish };
