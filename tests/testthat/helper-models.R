# The models that test-input-contract.R holds to the input contract.
#   fit        takes (formula, data, ...), with settings that let it learn from
#              60 rows
#   responses  which of "number", "two classes" and "classes" it takes
#   slow       arguments that keep it busy for many seconds on the table that
#              the interrupt test makes, or NULL if nothing does
contract_model <- function(name, settings = list(),
                           responses = c("number", "classes"),
                           takes_inf = TRUE, slow = NULL) {
  fit <- function(formula, data, ...) {
    call <- as.call(c(as.name(name), quote(formula), quote(data), settings,
                      quote(...)))
    withr::with_seed(1, eval(call))
  }
  list(name = name, settings = settings, fit = fit, responses = responses,
       takes_inf = takes_inf, slow = slow)
}

contract_models <- list(
  contract_model("random_forest", list(ntree = 30), slow = list(ntree = 2000)),
  contract_model("boosted_trees", list(ntree = 20, learning_rate = 0.3),
                 c("number", "two classes", "classes"), slow = list(ntree = 50000)),
  contract_model("adtree", responses = "two classes",
                 slow = list(iterations = 10000)),
  contract_model("m5", responses = "number", takes_inf = FALSE),
  contract_model("cart_lines", list(minsplit = 4), "number", takes_inf = FALSE),
  contract_model("lmt", responses = c("two classes", "classes"),
                 takes_inf = FALSE, slow = list(iterations = 10000)),
  contract_model("nbtree", responses = c("two classes", "classes")),
  contract_model("c45", responses = "classes"),
  contract_model("chaid", slow = list(alpha = 1, bins = 200, minsplit = 2,
                                      minbucket = 1)),
  contract_model("id3", responses = "classes", slow = list(window = 1)),
  contract_model("manual_tree", list(finish = quote(coppice::reptree))),
  contract_model("random_tree"),
  contract_model("relevance_tree", list(relevance = quote(function(counts) {
    sum(apply(counts, 1L, max))
  })), responses = "classes"),
  contract_model("reptree"),
  contract_model("stump"),
  contract_model("cart", list(minsplit = 4),
                 slow = list(cp = 0, minsplit = 2, xval = 200)),
  contract_model("inference_tree", list(minsplit = 4, minbucket = 1)),
  contract_model("optimal_tree", list(maxdepth = 2)),
  contract_model("mars_splines", list(degree = 2), takes_inf = FALSE,
                 responses = c("number", "two classes", "classes"),
                 slow = list(degree = 3, nk = 300, thresh = 0)),
  contract_model("prim_boxes", responses = c("number", "two classes"),
                 slow = list(peel = 0.001, xval = 200))
)

# COPPICE_MODELS="cart,c45" narrows a run to those.
chosen_models <- strsplit(Sys.getenv("COPPICE_MODELS"), ",")[[1L]]
if (length(chosen_models) > 0L) {
  contract_models <- Filter(\(m) m$name %in% chosen_models, contract_models)
}

# Runs check(model, response) as one test for each model and kind of response.
test_each_model <- function(description, check,
                            responses = c("number", "two classes", "classes")) {
  for (model in contract_models) {
    for (response in intersect(model$responses, responses)) {
      title <- paste0(model$name, "() on ", response, ": ", description)
      testthat::test_that(title, {
        check(model, response)
      })
    }
  }
}

# `y` is set by `x` and `g`. `z` is noise.
contract_table <- function(response, n = 60L) {
  table <- withr::with_seed(2, data.frame(
    x = sample(n) + 0.25, g = factor(rep_len(c("a", "b", "c"), n)),
    z = stats::runif(n)
  ))
  table$y <- contract_response(
    2 * (table$x > n / 2) + (table$x > n / 2 & table$g == "b"), response
  )
  table
}

# A response of the given kind from a signal of 0, 2 or 3.
contract_response <- function(signal, response) {
  switch(response,
    number = 10 * signal,
    "two classes" = factor(signal > 0, c(FALSE, TRUE), c("low", "high")),
    classes = factor(signal, c(0, 2, 3), c("low", "mid", "high"))
  )
}

# Numbers or class probabilities, without row names.
scores <- function(fit, newdata) {
  if (is.null(fit$schema$classes)) {
    return(unname(predict(fit, newdata)))
  }
  `rownames<-`(predict(fit, newdata, type = "prob"), NULL)
}

printed <- function(x) paste(utils::capture.output(print(x)), collapse = "\n")

# Copies of `x`, each with one part of it, at any depth, spoilt in one way.
damaged_copies <- function(x) {
  if (is.list(x)) {
    parts <- utils::head(seq_along(x), 30L)
    if (is.null(names(x))) parts <- utils::head(parts, 2L)
    copies <- lapply(parts, function(i) {
      lapply(c(list(NULL), damaged_copies(x[[i]])), function(part) {
        copy <- unclass(x)
        copy[i] <- list(part)
        `oldClass<-`(copy, oldClass(x))
      })
    })
    return(unlist(copies, recursive = FALSE))
  }
  if (!is.numeric(x) || length(x) == 0L) {
    return(list())
  }
  lapply(list(NA, -1L, 0L, 2e9L), function(value) replace(x, TRUE, value)) |>
    c(list(x[-1L], replace(x, TRUE, rev(x)), as.character(x)))
}
