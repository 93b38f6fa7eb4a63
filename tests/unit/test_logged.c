/* The types of providers' events, and their payloads. */
#include "harness.h"
#include "trace/logged/value_text.h"

enum {
	FUZZ_ROUNDS = 20000
};

static const char sample_type[] = "provider\tShop\tce5fa4ea-ab00-5402-8b76-9f76ac858fb5\n"
				  "event\tSold\t1\t0\t4\t0\t0\t0x0\n"
				  "message\t%2 of %3\n"
				  "field\tcount\tuint16\t\t\t\n"
				  "field\tstate\tint8\t\t\t\n"
				  "value\t1\tpaid\n"
				  "field\titems\tstruct\t@0\t2\t\n"
				  "field\tname\tutf16\t\t\t\n"
				  "field\tport\tuint16\t\t\tport\n"
				  "field\ttag\tbytes\t\t*\t\n";

static const uint8_t sample_payload[] = { 2, 0, 1, 0xe9, 0, 0, 0, 0, 80, 0, 0, 1, 187, 1, 0, 0xff };

static char *describe(const char *text, const uint8_t *payload, size_t size)
{
	AUTO(event_type) *type = event_type_parse(text);
	g_autoptr(GArray) buffer = value_buffer_new();
	g_autoptr(GString) message = g_string_new(NULL);
	struct values values = payload_decode(type, cursor_over(payload, size), buffer);
	GString *out = g_string_new(NULL);

	values_append_message(message, type->message, values);
	values_append(message, values);
	values_append_json(out, values, NULL);
	return g_string_free(out, false);
}

/* The value is the one that Microsoft's documentation of TraceLogging gives. */
TEST(a_name_gives_its_guid, "/logged/guid")
{
	g_assert_cmpstr(guid_format(guid_of_name("MyCompany.MyComponent")).text, ==,
			"ce5fa4ea-ab00-5402-8b76-9f76ac858fb5");
}

TEST(an_array_of_structs, "/logged/structs")
{
	g_autofree char *json = describe(sample_type, sample_payload, sizeof(sample_payload));

	g_assert_cmpstr(json, ==,
			"{\"count\":2,\"state\":\"paid\",\"items\":[{\"name\":\"é\",\"port\":80},"
			"{\"name\":\"\",\"port\":443}],\"tag\":\"ff\"}");
}

TEST(any_type_with_any_payload, "/logged/damage")
{
	static const char pieces[] = "\t\n@*0129\xff";
	g_autoptr(GRand) random = harness_random();

	for (unsigned round = 0; round < FUZZ_ROUNDS; round++) {
		size_t size = g_rand_int_range(random, 1, sizeof(sample_payload) + 1);
		g_autofree uint8_t *payload = g_memdup2(sample_payload, size);
		g_autofree char *text = g_strdup(sample_type);

		payload[g_rand_int(random) % size] = g_rand_int(random);
		for (unsigned i = 0; i < round % 4; i++)
			text[g_rand_int(random) % (sizeof(sample_type) - 1)] =
				pieces[g_rand_int(random) % (sizeof(pieces) - 1)];
		g_autofree char *json = describe(text, payload, size);

		g_assert_true(g_utf8_validate(json, -1, NULL) && g_str_has_suffix(json, "}"));
	}
}
