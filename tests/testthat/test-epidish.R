beta <- some_mixtures()
lineages <- cbind(Mono = blood[, "Mono"], Lymphoid = rowMeans(blood[, 1:4]), Neu = blood[, "Neu"])

test_that("the result is EpiDISH's plain list", {
  shuffled <- rbind(beta[600:11, ], rs123 = 0.5)
  fit <- expect_silent(epidish(shuffled, blood))
  expect_named(fit, c("estF", "ref", "dataREF"))
  expect_identical(
    attributes(fit$estF), list(dim = c(6L, 6L), dimnames = list(colnames(beta), colnames(blood)))
  )
  expect_identical(fit$ref, blood[11:600, ])
  expect_identical(fit$dataREF, beta[11:600, ])
  cbs <- expect_silent(epidish(beta, blood, "CBS"))
  expect_named(cbs, c("estF", "nu", "ref", "dataREF"))
  expect_true(is.null(attributes(cbs$nu)) && all(cbs$nu %in% c(0.25, 0.5, 0.75)))
  expect_identical(epidish(as.data.frame(beta), blood)$dataREF, as.data.frame(beta))
  expect_identical(dim(epidish(beta[, 1L], blood, "CP")$dataREF), c(600L, 1L))
})

test_that("arguments bind as in EpiDISH", {
  expected <- epidish(beta, blood, "RPC")
  expect_identical(epidish(beta, blood), expected)
  expect_identical(epidish(beta = beta, ref = blood, method = "R", 500), expected)
  expect_identical(epidish(beta, blood, nu.v = 7, constraint = "equality"), expected)
  expect_equal(unname(rowSums(fractions_by("CP", beta, constraint = "eq"))), rep(1, 6L))
  expect_close(fractions_by("RPC", beta, blood[, 6:1]), expected$estF[, 6:1], 1e-12)
  bad <- list(
    list(method = "rpc"), list(method = "C"), list(maxit = 0), list("CBS", nu.v = 0),
    list(threads = 0)
  )
  for (args in bad) {
    expect_error(do.call(epidish, c(list(beta, blood), args)), class = "epiprism_argument")
  }
})

test_that("hepidish splits one type by the second reference", {
  for (method in epidish_methods) {
    first <- fractions_by(method, beta, lineages)
    second <- quietly(fractions_by(method, beta, blood[, 1:4]))
    expected <- cbind(first[, -2L], second * first[, 2L])
    expect_identical(expect_silent(hepidish(beta, lineages, blood[, 1:4], 2, method)), expected)
    expect_identical(hepidish(beta, lineages, blood[, 1:4], "Lymphoid", method), expected)
  }
})

test_that("hepidish says which argument is wrong, and gives each condition once", {
  for (index in list(0, -1, 4, 1:2, 1.5, "T", NULL)) {
    expect_error(
      hepidish(beta, lineages, blood, index), "1 Mono, 2 Lymphoid", class = "epiprism_argument"
    )
  }
  foreign <- `rownames<-`(blood, paste0("x", 1:600))
  expect_error(
    hepidish(beta, lineages, foreign, 2), "0 of 600 markers of `ref2.m`", class = "epiprism_overlap"
  )
  expect_error(hepidish(beta, foreign, blood, 2), "`ref1.m`", class = "epiprism_overlap")
  seen <- with_conditions(hepidish(100 * beta[c(TRUE, FALSE, FALSE), ], lineages, blood, 2))
  expect_setequal(seen$classes, c("epiprism_scale", "epiprism_coverage"))
  expect_length(seen$classes, 2L)
})

test_that("hepidish gives 0 to the parts of an absent type, even where they are undefined", {
  first <- cbind(A = rep(c(0.1, 0.9), 10L), B = seq(0.1, 0.9, length.out = 20L))
  rownames(first) <- paste0("p", 1:20)
  second <- cbind(B1 = 1 - first[, "A"], B2 = (1 - first[, "A"] + first[, "B"]^2) / 2)
  expect_warning(epidish(first[, "A"], second), class = "epiprism_unfitted")
  fit <- expect_silent(hepidish(first[, "A"], first, second, "B"))
  expect_identical(fit[1L, ], c(A = 1, B1 = 0, B2 = 0))
})

test_that("the projections match by name, and by position only without names", {
  expected <- projectCellType_CP(beta, blood)
  expect_identical(
    projectCellType_CP(rbind(beta[600:1, ], extra = 1), as.data.frame(blood)), expected
  )
  expect_identical(projectCellType_CP(`rownames<-`(beta, NULL), blood), expected)
  expect_identical(projectCellType_CP(beta, `rownames<-`(blood, NULL)), expected)
  expect_identical(quietly(projectCellType_CP(100 * beta, blood)), expected)
  expect_error(
    projectCellType_CP(unname(beta[-1L, ]), blood), "599 rows", class = "epiprism_overlap"
  )
})

test_that("two types keep their constraints and their digits", {
  pair <- blood[, c("NK", "Neu")]
  y <- replace(drop(pair %*% c(-0.01, 0.987654)), 1L, NA)
  fit <- projectCellType_CP(y, pair)
  expect_identical(unname(fit[, "NK"]), 0)
  expect_equal(
    unname(fit[, "Neu"]), unname(qr.solve(pair[-1L, 2L, drop = FALSE], y[-1L])), tolerance = 1e-12
  )
})

test_that("a contrast is applied by the names of its columns", {
  contrast <- rbind(
    `T` = c(1, 1, 0, 0, 0, 0), Rest = c(0, 0, 1, 1, 1, 0), Neu = c(0, 0, 0, 0, 0, 1)
  )
  expected <- t(qr.solve(blood %*% t(contrast), beta))
  expect_close(projectWBCnew(beta, blood, contrast, nonnegative = FALSE), expected, 1e-12)
  colnames(contrast) <- colnames(blood)
  expect_close(projectWBCnew(beta, blood, contrast[, 6:1], nonnegative = FALSE), expected, 1e-12)
  expect_error(projectWBCnew(beta, blood, contrast[, -1L]), class = "epiprism_argument")
})
