#!/bin/sh
# compile.sh COUNT: writes that many small C files in ./sources, and compiles them one by one.
set -e
mkdir -p sources
cd sources
for i in $(seq "$1"); do
	printf '%s\n' '#include <stdio.h>' '#include <stdlib.h>' '#include <string.h>' \
		"long digits_$i(int count) {" '	char text[32]; long sum = 0;' \
		"	for (int n = 0; n < count; n++) { snprintf(text, sizeof text, \"%d\", n * $i);" \
		'		sum += strlen(text) + atoi(text); }' '	return sum; }' >"$i.c"
	gcc -O2 -c "$i.c"
done
