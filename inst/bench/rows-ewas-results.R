# What follows an EWAS of a whole array, beside the same job in plain R. None of these functions
# takes `threads`.

compare_plain <- function(job, ours, peer, ...) {
  on_threads <- function(threads) withr::with_options(list(epiprism.threads = threads), ours())
  compare(job, on_threads, peer, ...)
}

rows <- 865000
ids <- sprintf("cg%08d", sample.int(3e7, rows))
simulate_result <- function() {
  t <- rnorm(rows) + 6 * (seq_len(rows) <= 3000)
  p <- 2 * pnorm(-abs(t))
  data.frame(probe = ids, estimate = t / 100, t = t, p = p, fdr = p.adjust(p, "BH"))
}
first <- simulate_result()
second <- simulate_result()[sample.int(rows, 800000), ]
compare_plain(
  "replicate_ewas, 865,000 CpGs (peer: match and cor)", function() replicate_ewas(first, second),
  function() {
    aligned <- second[match(first$probe, second$probe), ]
    list(aligned[first$fdr < 0.05, ], cor(first$t, aligned$t, use = "complete.obs"))
  }
)

z <- matrix(rnorm(rows * 5), rows)
p <- 2 * pnorm(-abs(z))
compare_plain(
  "DoMetaEfron, 865,000 x 5 (peer: Stouffer, with no null fit)", function() DoMetaEfron(z, p),
  function() {
    combined <- rowSums(scale(sign(z) * qnorm(p / 2, lower.tail = FALSE))) / sqrt(5)
    p.adjust(2 * pnorm(-abs(combined)), "BH")
  }
)

gene <- paste0("G", ceiling(25000 * runif(rows)^1.5))
manifest <- data.frame(
  probe = ids, chromosome = sample.int(22, rows, TRUE), position = sample.int(1e8, rows),
  gene = ifelse(runif(rows) < 0.5, gene, paste0(gene, ";", gene))
)
sets <- lapply(10 + rexp(10000, 1 / 80), function(size) paste0("G", sample.int(25000, size)))
names(sets) <- paste0("set", seq_along(sets))
compare_plain(
  "ewas_enrichment, 10,000 sets (peer: uncorrected phyper)",
  function() ewas_enrichment(first, sets, manifest),
  function() {
    genes <- strsplit(manifest$gene[match(first$probe, manifest$probe)], ";")
    universe <- unique(unlist(genes))
    hits <- unique(unlist(genes[first$fdr < 0.05]))
    vapply(sets, function(set) {
      size <- sum(set %in% universe)
      phyper(sum(set %in% hits) - 1, size, length(universe) - size, length(hits), FALSE)
    }, 0)
  }
)

placed <- cbind(first, manifest[2:3])
draw <- function(plot) withr::with_pdf(NULL, print(plot))
every_point <- function() {
  points <- data.frame(x = placed$estimate, y = -log10(placed$p))
  draw(ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) + ggplot2::geom_point())
}
for (name in c("plot_volcano", "plot_manhattan", "plot_qq")) {
  compare_plain(
    paste0(name, ", 865,000 CpGs (peer: every point)"), function() draw(get(name)(placed)),
    every_point
  )
}

fractions <- proportions(matrix(rgamma(50000 * 12, 2), 50000), 1)
colnames(fractions) <- paste0("type", 1:12)
people <- data.frame(case = 0:1, age = runif(50000), centre = gl(20, 2500))
compare_plain(
  "fraction_effects, 50,000 people, 12 types (peer: lm)",
  function() fraction_effects(fractions, ~., people),
  function() apply(fractions, 2, function(y) coef(summary(lm(y ~ ., people))))
)
