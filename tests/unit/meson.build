executable('unit-tests',
  files(
    'harness.c',
    'test_base.c',
    'test_recipes.c',
    'test_reports.c',
    'test_schedule.c',
    'test_symbols.c',
    'test_trace_file.c',
    'test_unwind.c',
  ),
  dependencies: core,
  build_by_default: false,
)
