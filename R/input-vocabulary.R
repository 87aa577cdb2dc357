# Every synonym that the package knows. Names of columns are written as plain_names() gives them,
# and within a role the earlier name wins.

vocabulary <- list(
  probe = c(
    "ilmnid", "idref", "targetid", "probeid", "probe", "probes", "cpg", "cpgid", "id", "name",
    "rownames"
  ),

  sample = c(
    "sampleid", "samplename", "sample", "samples", "sampleids", "samplenames", "iid", "xiid", "id",
    "ids", "eid", "feid", "person", "personid", "geoaccession", "gsm", "basename"
  ),
  family = c("fid", "xfid"),
  # A column with such a name holds IDs, even as numbers, if it differs in every row.
  person = c(
    "subject", "subjectid", "patient", "patientid", "participant", "participantid", "donor",
    "donorid", "individual", "individualid", "barcode"
  ),
  # What read.csv(), fread(), readr and pandas call a column that has no name.
  nameless = c("", "x", "v1", "1", "unnamed0", "rownames", "rn"),
  # Numbers under these names label groups of samples, and measure nothing.
  group = c(
    "batch", "plate", "chip", "slide", "sentrix", "beadchip", "array", "position", "well", "row",
    "lane", "run", "site", "centre", "center", "cohort", "study", "donor", "subject", "patient",
    "participant", "individual", "person", "family", "pair", "fid", "iid", "id", "sampleplate",
    "sentrixposition", "samplewell", "sentrixcol", "fam", "twin", "clinic", "hospital", "lab",
    "scanner", "block", "litter", "cage", "race", "ethnicity"
  ),
  # With one of these words, a name such as donor_age or cells_per_well is that of a measurement.
  measure = c(
    "age", "bmi", "weight", "height", "days", "weeks", "months", "years", "yrs", "time", "n",
    "size", "count", "per", "since", "distance", "income", "dose", "score"
  ),
  missing_codes = c(
    -999999, -99999, -9999, -999.9, -999, -998, -997, -888, -777, -99.9, -99, -98, -97, -88, -77,
    -66, -11, -9:-7, -3:-1, 9, 77, 88, 97, 98, 99, 99.9, 666, 777, 888, 996:999, 999.9,
    7777, 8888, 9998, 9999, 77777, 88888, 99999, 999999
  ),
  # Beside these labels, null is a genotype, as of GSTM1 or a knockout.
  genotype = c("present", "nonnull", "wt", "wild", "wildtype", "het", "hetero", "heterozygous"),
  cell_type = c("celltype", "celltypes"),

  # Names that show a line to be a header, and further names of a first column of row IDs.
  header = c("idref", "targetid", "ilmnid", "probeid", "samplename", "sampleid", "sentrixid"),
  first_column = c(
    "", "id", "ids", "name", "probe", "probes", "cpg", "cpgs", "cpgid", "site", "chr", "chrom",
    "snp"
  ),
  depth_ending = "(cov|coverage|depth|reads|total)[0-9]*$",
  # The last letters of a sample's two columns of counts, as in S1_M and S1_U.
  count_letters = list(c("m", "u"), c("c", "t"), c("n", "x")),
  second_header = "compositeelementref",
  totals = c("total", "totals", "grandtotal", "sum", "mean", "average"),
  statistic = c(
    "beta", "estimate", "effect", "coefficient", "logfc", "se", "stderr", "p", "pval", "pvalue",
    "adjpval", "padj", "fdr", "qval", "qvalue", "aveexpr", "tstat", "zscore"
  ),
  sheet = list(
    chip = c("sentrixid", "sentrixbarcode", "sentrixbarcodea", "slide"),
    position = c("sentrixposition", "sentrixpositiona", "array"), text = character()
  ),
  # How exports end or start the names of a sample's columns. `~` stands for any punctuation or
  # none, `<` for the start of a word, and `#` for the number that R adds to a repeated name. In
  # GenomeStudio, signal A is the unmethylated one.
  affix = c(
    detection = "(de(te)?ction~p|<det~p|<(poobah~)?p(?=~val))(~val(ue)?s?)?#",
    unmethylated = "(un~methylated|<unmeth)(~signal|~intensity)?|signal~a",
    methylated = "(methylated|<meth)(~signal|~intensity)?|signal~b",
    beta = "avg~beta|<betas?(~values?)?",
    other = paste0(
      "(?<=[ ._])(s[de]|std?~dev|std~err)|<(intensity|m~value|cm~value|signal~(cy[35]|red|grn)|",
      "(avg~)?nbeads(~[ab])?|bead~stderr(~[ab])?|narrays(~[ab])?|array~stdev(~[ab])?)"
    )
  ),

  chromosome = c("chr", "chrom", "chromosome", "seqnames", "cpgchrm", "chrm"),

  position = c("pos", "position", "mapinfo", "cpgbeg", "start", "bp", "coordinate"),

  # The columns of one sample's counts from sequencing. N and X are DSS's, and freqC is methylKit's.
  # Beside methylpy's count, mc, its column `methylated` is a call of 0 or 1.
  reads = list(
    position = c("pos", "position", "base", "end", "chromend", "start"),
    methylated = c("mc", "methylated", "countmethylated", "meth", "numcs", "ccount", "m", "x"),
    unmethylated = c("unmethylated", "countunmethylated", "unmeth", "numts", "u"),
    coverage = c("coverage", "cov", "depth", "ctcount", "n"),
    percent = c("freqc", "percent", "percentage"),
    beta = c("beta", "fraction", "ratio")
  ),
  # methylKit numbers those columns once it has united several samples.
  united_reads = "numcs1",
  # The assays of minfi, methylumi, Biobase and bsseq.
  assays = list(
    beta = c("beta", "betas"), methylated = c("meth", "methylated"),
    unmethylated = c("unmeth", "unmethylated"), raw = c("green", "red"), exprs = "exprs", m = "m",
    coverage = c("cov", "coverage"), copy_number = "cn"
  ),
  # The columns of sesame's SigDF.
  raw_signals = c("mg", "mr", "ug", "ur"),

  annotation = c(
    "chr", "chrom", "chromosome", "seqnames", "cpgchrm", "pos", "position", "mapinfo", "bp",
    "start", "end", "cpgbeg", "cpgend", "width", "strand", "coordinate", "gene", "genes", "symbol",
    "genesymbol", "genename", "ucscrefgenename", "ucscrefgenegroup", "relationtoisland",
    "genomebuild", "addressaid", "addressbid", "index", "unnamed0", "unnamed01", "probeid",
    "probeida", "probeidb", "geneid", "cpgcoordinate", "disttotss", "coordinate36", "chromosome36",
    "genomiccoordinate", "startcpg", "endcpg"
  ),

  gene = c(
    "gene", "genes", "genesymbol", "symbol", "genename", "ucscrefgenename", "genesuniq", "geneid",
    "entrez", "entrezid", "entrezgene"
  ),

  # How a cell says yes or no, as it is written, and the columns that flag the probes to leave out.
  flag = list(
    yes = c("1", "TRUE", "True", "true", "T"), no = c("0", "FALSE", "False", "false", "F")
  ),
  mask = c("maskgeneral", "mgeneral", "mask", "masked"),

  gene_region = c("ucscrefgenegroup", "region", "group"),

  # Headings in a GMT file, without a plural or a number.
  gmt = list(
    name = c(
      "name", "set", "geneset", "gsname", "term", "pathway", "setname", "genesetname", "id", "setid"
    ),
    description = c("description", "desc", "url", "link", "source", "note", "comment", "remark"),
    gene = c("", "gene", "member", "symbol", "genesymbol", "geneid", "genename", "genelist")
  ),

  gene_set = c("set", "geneset", "gsname", "term", "pathway"),

  design = c("infiniumdesigntype", "designtype", "design", "type", "probetype"),

  # sesame's manifests give a second address to the probes of type I only.
  second_address = c("addressb", "addressbid", "m"),

  component = c("component", "score", "scorename", "mps", "pc", "gpc", "outcome", "trait"),

  cohort = c("cohort", "study"),

  weight = c(
    "weight", "weights", "coef", "coefficient", "beta", "estimate", "effectweight", "s0", "s1",
    "coefs", "coefficients", "betas"
  ),
  # Beside weights, these names hold no weights, and names with one of these words may not.
  weight_statistic = c(
    "mean", "sd", "se", "stderr", "stderror", "p", "pval", "pvalue", "t", "tval", "tvalue", "z",
    "zval", "zvalue", "q", "qval", "qvalue", "fdr", "n", "l95", "u95", "lci", "uci"
  ),
  summary_word = c(
    "mean", "median", "average", "avg", "sd", "se", "var", "variance", "min", "max", "iqr", "pval",
    "pvalue", "fdr", "stat", "statistic", "tstat", "zscore", "cor", "ci", "lower", "upper",
    "version", "correlation", "corr", "dist", "distance", "maf", "stdev", "std", "sem"
  ),
  # Beside samples or cell types, these words propose a summary, and these whole names settle it.
  centre_word = c("mean", "median", "average", "avg"),
  change_word = c("delta", "diff", "difference"),
  row_statistic = c(
    "mean", "median", "average", "variance", "range", "deltabeta", "logfc", "log2fc", "fdr", "qval",
    "qvalue", "padj", "gccontent"
  ),

  # The names of each column, without case or punctuation, in ours and in others' tables.
  result = list(
    id = c(
      "probe", "cpg", "probeid", "cpgid", "ilmnid", "cpglabels", "cpgsite", "markername", "id",
      "name", "snp"
    ),
    cell_type = "celltype",
    estimate = c(
      "estimate", "effect", "beta", "b", "coef", "coefficient", "logfc", "effectsize", "coeff",
      "est", "slope", "betacoefficient", "regressioncoefficient", "effectestimate"
    ),
    se = c(
      "se", "stderr", "stderror", "standarderror", "coefficientse", "sebeta", "betase", "secoef",
      "slopese", "coefse", "estimatese"
    ),
    t = c(
      "t", "z", "statistic", "tstatistic", "tvalue", "tstat", "zscore", "zvalue", "zstatistic",
      "zstat"
    ),
    p = c(
      "pacat", "p", "pvalue", "pval", "prt", "prz", "pvalues", "pvals", "prw", "probt", "pt", "pz",
      "pvalnominal", "rawpvalue", "rawp"
    ),
    fdr = c(
      "fdr", "adjpval", "pfdr", "fdrp", "fdrpvalue", "bh", "fdrbh", "bhfdr", "pbh", "bhp", "fdrq",
      "fdrqvalue", "padjfdr", "fdradjustedp", "fdradjustedpvalue", "qvalue", "qval", "adjp", "padj",
      "padjusted", "adjpvalue", "adjustedp", "adjustedpvalue", "padjust"
    )
  ),
  # These could as well be adjusted by Bonferroni's rule.
  adjusted_p = c(
    "adjpval", "adjp", "padj", "padjusted", "adjpvalue", "adjustedp", "adjustedpvalue", "padjust"
  ),
  effect_scale = c("beta", "percent", "m", "other", "SD", "fraction"),

  plotted = list(
    chromosome = c("chromosome", "chr", "chrom", "seqnames"),
    position = c("cpgpos", "position", "pos", "mapinfo", "bp", "start")
  ),

  map = list(
    chromosome = c("chromosome", "chr", "chrom"),
    position = c("position", "pos", "positionbp", "bp", "pposition"),
    cm = c("cm", "geneticmapcm", "mapcm", "poscm", "gposition", "morgans", "morgan", "geneticmapm")
  ),

  sumstats = list(
    id = c(
      "rsid", "rsids", "rsnumber", "rs", "snp", "id", "markername", "markerid", "snpid", "marker"
    ),
    marker = c("variant", "variantid", "varid", "markername", "snpid", "markerid", "snp", "id"),
    chromosome = c("chromosome", "chr", "chrom", "xchrom", "snpchr"),
    position = c("basepairlocation", "position", "bp", "pos", "snppos", "ps"),
    effect_allele = c(
      "effectallele", "ea", "testedallele", "codedallele", "effallele", "a1", "riskallele"
    ),
    other_allele = c("otherallele", "noneffectallele", "nea", "oa", "noncodedallele", "a2", "a0"),
    alternative = character(),
    z = c("z", "zscore", "zstat", "zvalue"),
    beta = c("beta", "effect", "b", "logor", "logodds", "effectsize", "betaa1"),
    odds_ratio = c("oddsratio", "or", "hazardratio", "hr"),
    se = c("standarderror", "se", "stderr", "sebeta", "logorse", "selogor"),
    chi_squared = character(),
    p = c("pvalue", "p", "pval"),
    log10_p = c("neglog10pvalue", "log10p", "mlogp", "neglog10p", "mlog10p", "lp"),
    n = c("n", "samplesize", "totalsamplesize", "ntotal", "obsct"),
    n_controls = character(), test = character(), vcf_keys = character(), study = character(),
    signed = "signed",
    low_confidence = c("lowconfidencevariant", "lowconfidence"),
    cpg = c("cpg", "probe", "probeid", "cpgid", "phenotypeid", "gene"), cis = c("cistrans", "cis")
  ),

  # Under the names of Salas et al. (2022) and EpiDISH, as type_keys() gives them: in the singular,
  # without "cell" or "+", and with the state (naive or memory) last.
  cell_types = list(
    Neu = c("neu", "ne", "neut", "neutro", "neutrophil"), Gran = c("gran", "gr", "granulocyte"),
    Eos = c("eo", "eosino", "eosinophil"), Bas = c("ba", "baso", "basophil"),
    Mono = c("mono", "mo", "mon", "monocyte", "cd14", "cd14mono", "cd14monocyte"),
    NK = c("nk", "naturalkiller", "cd56", "cd56nk", "cd56naturalkiller"),
    Bcell = c("b", "cd19", "cd19b"), Tcell = c("t", "pant", "cd3", "cd3t"),
    CD4T = c("cd4t", "cd4", "tcd4", "cd3cd4", "cd3cd4t", "helpert", "thelper", "cd4thelper"),
    CD8T = c("cd8t", "cd8", "tcd8", "cd3cd8", "cd3cd8t", "cytotoxict", "cd8cytotoxict"),
    Bnv = c("bnv", "cd19bnv"), Bmem = c("bmem", "cd19bmem"),
    CD4nv = c("cd4nv", "cd4tnv", "tcd4nv"), CD4mem = c("cd4mem", "cd4tmem", "tcd4mem"),
    CD8nv = c("cd8nv", "cd8tnv", "tcd8nv"), CD8mem = c("cd8mem", "cd8tmem", "tcd8mem"),
    Treg = c("treg", "cd4treg", "regulatoryt", "tregulatory", "cd4regulatoryt"),
    Lymphoid = c("lymphoid", "ly", "lym", "lymph", "lymphocyte"), Myeloid = c("myeloid", "mye"),
    nRBC = c("nrbc", "nucleatedrbc", "nucleatedredblood", "erythroblast"),
    Epi = c("epi", "epithelial", "epithelium"), Fib = c("fib", "fibro", "fibroblast"),
    Fat = c("fat", "adipocyte"), IC = c("ic", "immune"), Endothelial = c("endo", "endothelial")
  ),

  # What a column's name may add to that of its cell type, as in Neu_pct.
  share_word = "prop(ortion)?|frac(tion)?|pct|percent|est(imated?)?",

  # UniLIFE's adult types. Beside them, its names without the prefix are the types of cord blood.
  adult_types = c(
    "abaso", "abmem", "abnv", "acd4tmem", "acd4tnv", "acd8tmem", "acd8tnv", "aeo", "amono", "aneu",
    "ank", "atreg"
  )
)

# "Probe ID", "probe_id" and "ProbeID" are one name. One in another script stays as it is, where it
# would otherwise pass for that of a nameless column.
plain_names <- function(names) {
  plain <- lower_case(gsub("[^A-Za-z0-9]", "", names, perl = TRUE, useBytes = TRUE))
  for (i in which(plain %in% c("", "1") & nzchar(as.character(names)))) {
    if (grepl("[^ -~\\s]", names[i], perl = TRUE, useBytes = TRUE)) plain[i] <- paste(names[i])
  }
  plain
}

# tolower() follows the locale, and in Turkish the lower case of I is not i.
lower_case <- function(text) {
  chartr("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz", text)
}

# A Perl pattern in lower case, made to match in any case. In Turkish, (?i) does not match i with I.
any_case <- function(pattern) sprintf("(?i:%s)", gsub("i", "[iI]", pattern, fixed = TRUE))

# Which of `names` are among the synonyms of a role of the vocabulary.
has_role <- function(names, role) plain_names(names) %in% vocabulary[[role]]

# Whether each name has one of `words` in it, as "varByCpG" and "train_var" have "var".
has_word <- function(names, words) {
  spaced <- gsub("(?<=[a-z])(?=[A-Z])|[^A-Za-z]+", " ", names, perl = TRUE, useBytes = TRUE)
  parts <- strsplit(lower_case(spaced), " ", fixed = TRUE)
  seq_along(parts) %in% rep(seq_along(parts), lengths(parts))[unlist(parts) %in% words]
}
