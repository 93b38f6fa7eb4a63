# libxlens is linked into other people's programs, so it uses the C library alone.
provider_headers = include_directories('include')
control_sources = files('sessions/control.c', 'sessions/links.c')
provider_sources = control_sources + files(
  'events/knock.c',
  'events/own_area.c',
  'events/payload.c',
  'events/providers.c',
  'events/stack.c',
  'events/type.c',
  'events/write.c',
)
provider_versions = files('xlens.map')

install_headers('include/xlens.h')
