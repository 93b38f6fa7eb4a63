# libxlens is linked into other people's programs, so it uses the C library alone.
provider_sources = files('control.c', 'links.c')
provider_headers = include_directories('include')

install_headers('include/xlens.h')
