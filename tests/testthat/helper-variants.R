# Responses and settings that take a model through code of its own in the core, which the rows of
# helper-models.R do not reach. The tests of faults and threads, tools/fuzz.R and tools/torture.R
# run them all. A variant has the fields of such a row, and:
#   label      its name in a test's title, and for tools/fuzz.R
#   is_sparse  whether its predictors are given as a sparse `x`
model_variant <- function(label, name, settings, responses, is_sparse = FALSE, slow = NULL) {
  model <- contract_model(name, settings, responses, slow = slow)
  if (is_sparse) {
    model$fit <- function(formula, data, ...) {
      arguments <- c(list(x = as_sparse_x(data), y = data$y), settings, list(...))
      withr::with_seed(1, do.call(name, arguments))
    }
  }
  c(model, label = label, is_sparse = is_sparse)
}

forest_variant <- function(label, responses, ..., is_sparse = FALSE) {
  model_variant(paste0("forest_", label), "random_forest", list(ntree = 6, ...), responses,
                is_sparse, slow = list(ntree = 2000))
}

boost_variant <- function(label, responses, ..., is_sparse = FALSE) {
  model_variant(paste0("boost_", label), "boosted_trees", list(ntree = 6, ...), responses,
                is_sparse, slow = list(ntree = 50000))
}

# A user's functions for cart(): means and squared errors, with a factor's levels in their order.
users_means <- list(
  init = function(y, offset, parms, wt) list(y = y, parms = NULL, numresp = 1, numy = 1),
  eval = function(y, wt, parms) {
    centre <- stats::weighted.mean(y, wt)
    list(label = centre, deviance = sum(wt * (y - centre)^2))
  },
  split = function(y, wt, x, parms, continuous) {
    sums <- rowsum(wt * (y - stats::weighted.mean(y, wt)), if (continuous) seq_along(x) else x)
    goodness <- abs(cumsum(sums))[-length(sums)]
    list(goodness = goodness,
         direction = if (continuous) rep(-1, length(goodness)) else sort(unique(x)))
  }
)

model_variants <- list(
  forest_variant("survival", "survival"),
  forest_variant("counts", c("exposure", "count"), method = "poisson"),
  forest_variant("several", "several"),
  forest_variant("random", c("number", "classes", "survival"), cuts = "random"),
  forest_variant("monotone", c("number", "two classes"), monotone = c(x = 1)),
  forest_variant("sparse", c("number", "classes"), is_sparse = TRUE),
  boost_variant("absolute", "number", loss = "absolute"),
  boost_variant("huber", "number", loss = "huber"),
  boost_variant("quantile", "number", quantiles = c(0.2, 0.5, 0.9)),
  boost_variant("poisson", c("exposure", "count"), loss = "poisson"),
  boost_variant("gamma", "amount", loss = "gamma"),
  boost_variant("tweedie", c("count", "amount"), loss = "tweedie"),
  boost_variant("cox", "survival", loss = "cox"),
  boost_variant("monotone", c("number", "two classes"), monotone = c(x = 1), cuts = "random"),
  boost_variant("sparse", c("number", "classes"), is_sparse = TRUE),
  model_variant("boost_recipes", "boosted_trees", list(learning_rate = 1),
                c("classes", "number", "survival"), slow = list(learning_rate = 1e-4)),
  model_variant("inference_survival", "inference_tree", list(minsplit = 4, minbucket = 1),
                "survival"),
  model_variant("cart_mrt", "cart", list(method = "mrt", minsplit = 4), "several",
                slow = list(cp = 0, xval = 200)),
  model_variant("cart_user", "cart", list(method = users_means, minsplit = 4), "number",
                slow = list(cp = 0))
)
names(model_variants) <- vapply(model_variants, `[[`, "", "label")
if (length(chosen_models) > 0L) {
  model_variants <- Filter(\(m) any(c(m$name, m$label) %in% chosen_models), model_variants)
}

# Runs check(model, response) as one test for each variant, with the first of its responses.
test_each_variant <- function(description, check) {
  for (model in model_variants) {
    testthat::test_that(paste0(model$label, ": ", description), {
      check(model, model$responses[1L])
    })
  }
}

# The table of helper-models.R, or one like it with a response that only variants take.
variant_table <- function(response, n = 60L) {
  if (response %in% c("number", "two classes", "classes")) {
    return(contract_table(response, n))
  }
  table <- contract_table("number", n)
  count <- table$y / 10 + seq_len(n) %% 3L
  time <- round(1 / (1 + count) + table$z, 2L)
  table$y <- switch(response,
    count = count, amount = count + table$z, exposure = cbind(time, count),
    several = cbind(count, time), survival = survival::Surv(time, seq_len(n) %% 4L > 0L)
  )
  table
}

# The predictors of a table as a sparse matrix, in which the lower half of each column is zero.
as_sparse_x <- function(table) {
  columns <- lapply(table[names(table) != "y"], function(column) {
    values <- as.double(xtfrm(column))
    replace(values, which(values <= stats::median(values, na.rm = TRUE)), 0)
  })
  dense <- array(as.double(unlist(columns)), c(nrow(table), length(columns)))
  kept <- which(is.na(dense) | dense != 0, arr.ind = TRUE)
  Matrix::sparseMatrix(kept[, 1L], kept[, 2L], x = dense[kept], dims = dim(dense),
                       dimnames = list(NULL, names(columns)))
}

# The rows of a table in the form that a model or variant predicts from.
as_newdata <- function(model, table) if (isTRUE(model$is_sparse)) as_sparse_x(table) else table
