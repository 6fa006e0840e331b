"""The files of SPSS and Stata, whose cells are codes with labels."""
