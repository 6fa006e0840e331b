# Writes survey.sav, survey.zsav and survey.dta in the current folder. The answers are made up.
library(haven)
answers <- c(Never = 1, "Très souvent" = 2)
survey <- tibble::tibble(
  id = 1e11 + 1:6,
  often = labelled_spss(c(1, 2, 8, 9, NA, 1), c(answers, "Not applicable" = 8, Refused = 9), c(8, 9), label = "How often?"),
  income = labelled_spss(c(1200.5, -99, 900, -98, 4000, NA), c(Refused = -99), na_range = c(-Inf, -1)),
  rating = labelled(c(0L, 3L, 10L, 5L, 7L, 2L), c(Low = 0L, High = 10L)),
  day = as.Date(c("2020-01-31", NA, "1959-12-31", rep("2020-01-31", 3))),
  time = as.POSIXct("2020-01-01 10:00:01", tz = "UTC") + 1:6,
  town = structure(c("Köln", "", "Bonn", "Bonn", "Köln", "Bonn"), width = 20L)
)
attr(survey, "label") <- "A survey"
write_sav(survey, "survey.sav")
write_sav(survey, "survey.zsav", compress = "zsav")
codes <- c("Not applicable" = tagged_na("n"), Refused = tagged_na("r"))
survey$often <- labelled(c(1, 2, unname(codes), NA, 1), c(answers, codes), label = "How often?")
survey$income <- c(1200.5, tagged_na("a"), 900, tagged_na("z"), 4000, NA)
write_dta(survey, "survey.dta")
