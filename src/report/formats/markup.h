/* Text and tables in XML and HTML. */
#pragma once

#include "report/formats/sheet.h"

/* `before` and `after` are markup. `text` stays text, in an element or between double quotes. */
void markup_write(FILE *out, const char *before, const char *text, const char *after);

/* For sheets of text and numbers. */
void markup_write_xml_table(FILE *out, const char *title, const struct sheet *sheet);
void markup_write_html_table(FILE *out, const char *title, const struct sheet *sheet);
