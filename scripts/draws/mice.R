# Each line of standard input names a table, a file for its completed copies (or nothing), and the number of draws.
suppressMessages(library(mice))
requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  request <- strsplit(line, "\t")[[1]]
  table <- read.csv(request[1], na.strings = "", stringsAsFactors = TRUE)
  draws <- suppressWarnings(mice(table, m = as.integer(request[3]), seed = 1, printFlag = FALSE))
  if (nzchar(request[2])) write.csv(complete(draws, "long")[-(1:2)], request[2], row.names = FALSE, na = "")
  cat("done\n")
  flush(stdout())
}
