# Made tests/testthat/fixtures/weighted-format-1.rds, with coppice 0.1.0 installed. That release
# took the weights of a multiway tree for numbers of rows. The table is simulated.
library(coppice)
stopifnot(!"counts" %in% names(formals(c45)))
source("tests/testthat/helper-multiway.R")

table <- multiway_table(80L, 1, missing = 0.1)
table$times <- rep_len(c(1, 2, 5), 80L)
table$part <- 1.3 * table$times
fits <- list(
  c45 = c45(y ~ a + b + g + h + o, table, weights = times),
  chaid = chaid(y ~ a + b + g + h + o, table, weights = times),
  fractional = c45(y ~ a + b + g + h + o, table, weights = part)
)
candidates <- lapply(fits, function(fit) growth_steps(fit, table)$candidates)
saveRDS(list(table = table, fits = fits, candidates = candidates),
        "tests/testthat/fixtures/weighted-format-1.rds")
