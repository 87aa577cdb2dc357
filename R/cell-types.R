# The spellings that published blood panels use for the same cell type.

blood_spellings <- list(
  Bas = c("Baso", "aBaso"), Eos = c("Eosino", "aEos"), Neu = c("Neutro", "aNeu"),
  Mono = "aMono", NK = "aNK", Bnv = "aBnv", Bmem = "aBmem", Treg = "aTreg",
  CD4nv = c("CD4Tnv", "aCD4Tnv"), CD4mem = c("CD4Tmem", "aCD4Tmem"),
  CD8nv = c("CD8Tnv", "aCD8Tnv"), CD8mem = c("CD8Tmem", "aCD8Tmem"),
  Bcell = "B"
)

# The spelling of Salas et al. (2022), where it has one.
standard_type_names <- function(types) {
  standard <- rep(names(blood_spellings), lengths(blood_spellings))
  known <- match(types, unlist(blood_spellings))
  ifelse(is.na(known), types, standard[known])
}
