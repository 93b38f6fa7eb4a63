#!/bin/sh
# rebuild.sh SECONDS PROCESSES: compiles, links and runs new small programs, as a configure script
# does, for at least that long and until it has started that many processes.
end=$(($(date +%s) + $1))
mkdir -p rebuild && cd rebuild || exit
unit=0
# gcc, cc1, as, collect2, ld, the program, and eight more.
while [ $((unit * 14)) -lt "$2" ] || [ "$(date +%s)" -lt $end ]; do
	unit=$((unit + 1))
	echo "int main(void) { return NUMBER - $unit; }" >"$unit.in"
	sed "s/NUMBER/$unit/" "$unit.in" | tr -d '\r' >"$unit.c"
	grep -q main "$unit.c" && gcc -O1 -o "$unit" "$unit.c" && "./$unit" || exit
	cksum "$unit" | cut -c 1-4 >"$unit.sum"
	cp "$unit" "$unit.copy"
	cmp "$unit" "$unit.copy"
	rm "$unit" "$unit".*
done
