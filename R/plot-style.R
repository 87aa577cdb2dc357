# The look that all plots share.

# Colour-blind-safe colours, from Okabe and Ito's palette and Paul Tol's muted and light ones.
safe_colours <- c(
  blue = "#0072B2", orange = "#E69F00", green = "#009E73", vermilion = "#D55E00", sky = "#56B4E9",
  purple = "#CC79A7", yellow = "#F0E442", indigo = "#332288", wine = "#882255", olive = "#999933",
  mint = "#99DDCC", forest = "#117733", rose = "#FFAABB", sand = "#DDCC77", violet = "#AA4499",
  slate = "#555555", peach = "#EE8866", grey = "#BBBBBB", pear = "#BBCC33", black = "#000000"
)

# Subtypes take after their lineage, and a type shares a colour only with one that no panel has
# beside it.
type_colours <- c(
  Neu = "orange", Gran = "orange", Eos = "yellow", Bas = "sand", Mono = "vermilion", NK = "purple",
  Bcell = "green", Bnv = "mint", Bmem = "green", CD4T = "blue", CD4nv = "sky", CD4mem = "blue",
  Tcell = "blue", Treg = "slate", CD8T = "indigo", CD8nv = "violet",
  CD8mem = "indigo", nRBC = "wine", Epi = "rose", Fib = "olive", Fat = "pear", IC = "forest",
  Endothelial = "peach"
)

# A colour for each type, named by it. Known types keep theirs in every plot and spelling; others
# take the colours left over, in alphabetical order.
cell_type_colours <- function(types) {
  types <- unique(as.character(types))
  colours <- unname(safe_colours[type_colours[standard_type_names(types)]])
  colours[duplicated(colours)] <- NA
  open <- which(is.na(colours))
  spare <- setdiff(category_colours(length(types) + length(open)), colours)
  colours[open[order(types[open], method = "radix")]] <- spare[seq_along(open)]
  stats::setNames(colours, types)
}

category_colours <- function(n) {
  beyond <- max(0L, n - length(safe_colours))
  c(unname(safe_colours), grDevices::hcl.colors(beyond, "viridis"))[seq_len(n)]
}

# A factor whose levels are in the order of their first appearance.
in_order <- function(x) factor(x, unique(x))

plot_theme <- function() {
  ggplot2::theme_minimal(base_size = 11) +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(),
      plot.background = ggplot2::element_rect(fill = "white", colour = NA),
      plot.title.position = "plot"
    )
}

slanted_labels <- function() {
  ggplot2::theme(axis.text.x = ggplot2::element_text(angle = 45, hjust = 1))
}
