# A machine with no published data on it, and no way out to the network.
local_bare_machine <- function(frame = parent.frame()) {
  cache <- withr::local_tempdir(.local_envir = frame)
  withr::local_envvar(EPIPRISM_PANELS = NA, R_USER_CACHE_DIR = cache, .local_envir = frame)
  withr::local_options(epiprism.mirror = paste0("file://", cache, "/none"), .local_envir = frame)
  testthat::skip_if(nzchar(system.file(package = "EpiDISH")), "EpiDISH is installed")
}

# Saves `value` under a published name, as that data set's file would hold it.
save_as <- function(value, name, folder) {
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  path <- file.path(folder, paste0(name, ".rda"))
  save(list = name, file = path, envir = list2env(stats::setNames(list(value), name)))
  path
}

# Installs a stand-in for the real EpiDISH: a package of that name holding one data set.
install_stand_in <- function(lib, value, name) {
  install_package("EpiDISH", lib = lib, function(source) {
    save_as(value, name, file.path(source, "data"))
    writeLines(c("Package: EpiDISH", "Version: 9.9"), file.path(source, "DESCRIPTION"))
    writeLines("# Nothing is exported.", file.path(source, "NAMESPACE"))
  })
}

# The address of a loopback server for the files of `folder`.
local_server <- function(folder, frame = parent.frame()) {
  testthat::skip_if_not_installed("httpuv")
  port <- httpuv::randomPort(host = "127.0.0.1")
  server <- httpuv::startServer("127.0.0.1", port, list(staticPaths = list("/" = folder)))
  withr::defer(server$stop(), frame)
  withr::local_envvar(no_proxy = "127.0.0.1", .local_envir = frame)
  sprintf("http://127.0.0.1:%d", port)
}
