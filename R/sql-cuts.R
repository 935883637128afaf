# Comparisons with a cut that leave every value on the side where R has it.

# Not every database has a literal for infinity, but only it lies beyond the `largest` number.
sql_compare <- function(sql, sign, cuts, largest = .Machine$double.xmax, wrap = identity) {
  is_upper <- sign %in% c("<", "<=")
  signs <- rep(sign, length(cuts))
  signs[cuts == Inf] <- if (is_upper) "<=" else ">"
  signs[cuts == -Inf] <- if (is_upper) "<" else ">="
  tests <- paste(sql, signs, wrap(sql_number(pmax(-largest, pmin(cuts, largest)))))
  # Nothing lies below minus infinity, not even itself.
  is_trivial <- cuts == -Inf & sign %in% c("<", ">=")
  replace(tests, is_trivial, if (is_upper) "0 = 1" else paste(sql, "IS NOT NULL"))
}

# A column of single precision (REAL or FLOAT) holds 0.1 as 0.10000000149, which would fall on the
# wrong side of a cut at 0.1. So a test makes an exception of that one value in such a column. A
# model that was fitted on the longer numbers has no cut at the short one, and needs no exception.
compare_column <- function(column, sign, cuts, dialect) {
  tests <- sql_compare(column, sign, cuts, wrap = dialect$cut)
  if (is.null(dialect$is_real)) {
    return(tests)
  }
  stored <- single_precision(cuts)
  meant <- shortest_decimal(stored)
  passes <- match.fun(sign)
  wrong <- which(abs(meant - cuts) <= 1e-12 * abs(cuts) & stored != cuts &
                   passes(meant, cuts) != passes(stored, cuts))
  is_it <- sprintf("%s = %s AND %s", column, sql_number(stored[wrong]), dialect$is_real(column))
  forms <- c("%s AND NOT (%s)", "(%s OR %s)")[1L + passes(meant, cuts)[wrong]]
  replace(tests, wrong, sprintf(forms, tests[wrong], is_it))
}

single_precision <- function(x) {
  readBin(writeBin(as.double(x), raw(), size = 4L), "double", length(x), size = 4L)
}

# The decimal numbers of fewest digits that are these in single precision.
shortest_decimal <- function(stored) {
  decimals <- stored
  for (digits in 9:6) {
    rounded <- signif(stored, digits)
    is_same <- which(single_precision(rounded) == stored)
    decimals[is_same] <- rounded[is_same]
  }
  decimals
}

# A predictor such as log(x), which is `f` of a column and never falls as that rises. Its cuts are
# turned into cuts of the column, because a database's logarithm may differ from R's in the last
# digit, and a value can lie exactly on a cut.
rising_predictor <- function(f, column, value, dialect) {
  top <- .Machine$double.xmax
  grid <- c(-Inf, -top, -2^(1023:-1074), 0, 2^(-1074:1023), top, Inf)
  first <- which.max(!is.na(f(grid)))
  if (first > 1L) {
    # Below this the term is NaN, which is missing.
    least <- first_double(grid[first - 1L], grid[first], function(x) !is.na(f(x)))
    grid <- c(least, grid[grid > least])
    column <- sql_case(paste(column, ">=", sql_number(least)), column)
  }
  heights <- f(grid)
  compare <- function(sign, cuts) {
    is_inclusive <- sign %in% c("<=", ">")
    is_above <- if (is_inclusive) `>` else `>=`
    n_below <- findInterval(cuts, heights, left.open = !is_inclusive)
    starts <- first_double(c(grid[1L], grid)[n_below + 1L], c(grid, Inf)[n_below + 1L],
                           function(x) is_above(f(x), cuts))
    compare_column(column, if (sign %in% c("<", "<=")) "<" else ">=", starts, dialect)
  }
  list(tested = column, compare = compare, value = value)
}

# By bisection, the least doubles of which holds() is true. It is false of `low` and true of `high`.
first_double <- function(low, high, holds) {
  repeat {
    middle <- low / 2 + high / 2
    is_open <- middle > low & middle < high
    if (!any(is_open)) {
      return(high)
    }
    is_true <- holds(middle)
    high[is_open & is_true] <- middle[is_open & is_true]
    low[is_open & !is_true] <- middle[is_open & !is_true]
  }
}
