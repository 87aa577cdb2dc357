# Build the site with scripts/site. pkgdown's usual folder, docs/, holds hand-written pages.
destination: out/site
lang: en

template:
  bootstrap: 5
  bslib:
    primary: "#0072B2"

navbar:
  structure:
    left: [intro, reference, articles, manual, news]
    right: [search]

home:
  title: Fast cell-type deconvolution and association studies for DNA methylation
  sidebar:
    structure: [license, citation]

news:
  cran_dates: false

articles:
  - title: Cell fractions
    navbar: Cell fractions
    contents: [epiprism, moving-from-epidish, bringing-your-data, building-a-panel, immune-profiles]
  - title: Association studies
    navbar: Association studies
    contents: [ewas, population-scores, penalised-regression]
  - title: Genetically predicted methylation
    navbar: Genetically predicted methylation
    contents: [mwas, training-models]

reference:
  - title: Overview
    contents:
      - epiprism-package
      - sample-matching
      - covariate-coding

  - title: Cell fractions
    desc: Estimate what a mixed sample is made of.
    contents:
      - deconvolve
      - epiprism_fractions
      - confint.epiprism_fractions
      - weighted-method
      - immune_profile
      - list_panels

  - title: Reference panels
    desc: Build a panel from sorted cells, and judge it.
    contents:
      - build_panel
      - epiprism_panel
      - summary.epiprism_panel
      - marker_scores
      - sample_purity
      - panel_accuracy
      - compare_panels
      - epiprism_comparison
      - compare_rank_windows
      - scan_idol_sizes
      - marker_enrichment

  - title: EWAS
    desc: Test every CpG against a trait, allowing for cells and other confounders.
    contents:
      - ewas
      - epiprism_ewas
      - bmiq
      - find_confounders
      - fraction_covariates
      - fraction_effects
      - adjust_for_cells
      - inflation
      - replicate_ewas
      - meta_analyse
      - ewas_enrichment

  - title: Population scores
    desc: Ancestry covariates for people who have no genotypes.
    contents:
      - train_population_scores
      - epiprism_population
      - predict.epiprism_population
      - screen_population_cpgs
      - evaluate_population_scores
      - population_components
      - read_population_weights

  - title: MWAS
    desc: Test genetically predicted methylation against a trait, and train the models.
    contents:
      - mwas
      - mwas_individual
      - mwas_snps
      - mwas_sensitivity
      - mwas_enrichment
      - train_mwas
      - epiprism_models
      - read_models
      - write_models

  - title: Penalised regression
    contents:
      - penalised
      - penalised_summary
      - epiprism_path

  - title: Reading files
    contents:
      - read_beta
      - read_bisulfite
      - read_sample_sheet
      - read_gmt
      - read_sumstats
      - read_mqtl
      - read_plink
      - read_genetic_map

  - title: Plots
    contents:
      - starts_with("plot_")

  - title: Simulated data
    contents:
      - starts_with("simulate_")

  - title: Published names
    desc: The functions and data sets of EpiDISH, FlowSorted.Blood.EPIC and IDOL.
    contents:
      - epidish
      - CellDMC
      - DoMetaEfron
      - ConstructDNAmPanel
      - calculate_EMTS
      - projectCellType_CP
      - CandidateDMRFinder.v2
      - IDOLoptimize
      - published-data
      - install_epidish_alias
