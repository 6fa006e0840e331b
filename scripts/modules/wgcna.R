# WGCNA's standard workflow. Each line of input is "FILE ROWS COLUMNS MIN_SIZE CORRELATION", and gets one line of modules back.
invisible(capture.output(suppressMessages(library(WGCNA))))
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  job <- strsplit(line, "\t")[[1]]
  n <- as.integer(job[2])
  p <- as.integer(job[3])
  X <- matrix(readBin(job[1], "double", n * p), n, p, byrow = TRUE)
  robust <- job[5] == "bicor"
  modules <- rep(0, p)
  invisible(capture.output({
    good <- goodSamplesGenes(X)$goodGenes
    power <- suppressWarnings(pickSoftThreshold(X[, good], corFnc = if (robust) bicor else cor)$powerEstimate)
    # The FAQ's powers for an unsigned network, where none below 15 gives a scale-free one.
    if (is.na(power) || power >= 15) power <- if (n < 20) 9 else if (n < 30) 8 else if (n < 40) 7 else 6
    modules[good] <- suppressWarnings(blockwiseModules(
      X[, good], power = power, corType = job[5], TOMType = "unsigned", minModuleSize = as.integer(job[4]),
      reassignThreshold = 0, mergeCutHeight = 0.25, numericLabels = TRUE, pamRespectsDendro = FALSE
    )$colors)
  }))
  cat(modules - 1, "\n")
  flush(stdout())
}
