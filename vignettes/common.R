# The look that all the vignettes share.
knitr::opts_chunk$set(collapse = TRUE, comment = "#>", fig.width = 7, fig.height = 4.5)
options(coppice.threads = 2, width = 90)
