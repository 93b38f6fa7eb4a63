core_sources += files(
  'breakpad/body.c',
  'breakpad/breakpad.c',
  'names/plain_name.c',
  'names/signature.c',
  'symbol_file.c',
)
