/* The views of exact CPU time, waits, scheduling delay, interrupts and power. */
#pragma once

#include "report/views.h"

view_writer view_cpu_by_process;
view_writer view_cpu_by_thread;
view_writer view_cpu_by_cpu;
view_writer view_states;
view_writer view_waits;
view_writer view_delays;
view_writer view_interrupts;
view_writer view_power;
