# Builds the site from a copy of the sources, which it rearranges. Run it through scripts/site.
site <- commandArgs(trailingOnly = TRUE)

# pkgdown publishes the Markdown files of the top folder, so the pages of docs/ move there.
manual <- basename(Sys.glob("docs/*.md"))
stopifnot(file.rename(file.path("docs", manual), manual))
writeLines(c("# Credits", "", "```", readLines("inst/COPYRIGHTS"), "```"), "credits.md")

# Links are written for the repository. Each pattern gives the same page on the site.
site_paths <- c(
  "vignettes/([\\w-]+)\\.Rmd" = "articles/\\1.html",
  "README\\.md" = "index.html",
  "NEWS\\.md" = "news/index.html",
  "inst/COPYRIGHTS" = "credits.html",
  "inst/CITATION" = "authors.html#citation",
  "(?:docs/)?([\\w-]+)\\.md" = "\\1.html"
)
for (page in c("README.md", manual)) {
  text <- readLines(page)
  for (pattern in names(site_paths)) {
    link <- paste0("\\]\\((?:\\.\\./)?", pattern, "(?=[#)])")
    text <- gsub(link, paste0("](", site_paths[[pattern]]), text, perl = TRUE)
  }
  writeLines(text, page)
}

menu_item <- function(page) {
  list(text = sub("^# ", "", readLines(page, 1L)), href = sub("md$", "html", page))
}
navbar <- list(components = list(manual = list(text = "Manual", menu = lapply(manual, menu_item))))
# With no network, pkgdown fails as it looks up this package, or an absent one that a page attaches.
options(pkgdown.internet = FALSE)
alias <- suppressMessages(epiprism::install_epidish_alias(tempfile("library")))
.libPaths(c(.libPaths(), dirname(alias)))
Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
pkgdown::build_site(
  override = list(destination = site, navbar = navbar),
  install = FALSE, new_process = FALSE, preview = FALSE
)

pages <- list.files(site, "\\.html$", recursive = TRUE, full.names = TRUE)

# Debian's pkgdown points to a MathJax on the builder's own disk, which readers do not have.
public_mathjax <- "https://cdnjs.cloudflare.com/ajax/libs/mathjax/2.7.5"
for (page in pages) {
  text <- readLines(page, warn = FALSE)
  writeLines(sub("file:///usr/share/javascript/mathjax", public_mathjax, text, fixed = TRUE), page)
}

broken_links <- function(page) {
  links <- xml2::xml_text(xml2::xml_find_all(xml2::read_html(page), "//a/@href | //img/@src"))
  files <- sub("[#?].*", "", grep("^([a-z]+:|#|$)", links, value = TRUE, invert = TRUE))
  sprintf("%s: %s", page, unique(files[!file.exists(file.path(dirname(page), files))]))
}
broken <- unlist(lapply(pages, broken_links))
if (length(broken) > 0L) stop("These links lead nowhere:\n", paste(broken, collapse = "\n"))
