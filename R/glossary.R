#' The terms of trees and forests
#'
#' The help pages use these terms, and each is defined here. `vignette("coppice")` starts a course
#' that shows them at work.
#'
#' @section The table:
#' * The **response** is the column to predict, and the **predictors** are the columns that it is
#'   predicted from. Predicting a number is **regression**, and predicting a class is
#'   **classification**.
#' * A **factor** is a column of categories, which are called its **levels**. In an **ordered
#'   factor** they have an order, as small, medium and large do.
#' * The **training rows** are those that a model is fitted to. Rows that are kept from it, in order
#'   to judge it, are **held out**.
#' * A **residual** is a row's response minus its prediction.
#' * A survival time is **censored** if the row was last seen before its event. The **hazard** is
#'   the rate of events among the rows that have had none yet.
#' * The **exposure** of a count is the time, or the area, over which the events were counted.
#'
#' @section A tree:
#' * A **node** is a set of rows. The **root** is the node that has all of them.
#' * A **split** divides a node's rows by a question about one predictor. Each answer is a
#'   **branch**, which leads to a **child** of the node. A split of a number has a **cut**, the
#'   value at which the answer changes.
#' * A **leaf** is a node that is not split. It gives its rows their prediction.
#' * A node's **depth** is the number of splits between it and the root. A **subtree** is a part of
#'   a tree: a node with all that lies below it, or what is left after pruning.
#' * **Impurity** measures how mixed a node's responses are: by their variance for numbers, and by
#'   the Gini index or the entropy for classes. A node whose rows all agree is **pure**. A split's
#'   **gain** is the fall in impurity that it brings, and the **criterion** is the kind of gain by
#'   which splits are compared.
#' * The **primary** split is the one that a node uses. Its **competitors** are the next best, on
#'   other predictors. A **surrogate** is a split on another predictor that sends most rows the same
#'   way, and stands in for the primary split when a row lacks its value.
#'
#' @section Choosing a size:
#' * A **loss** says how bad a prediction is, as the squared residual does. A node's **risk** is the
#'   sum of its rows' losses. For survival times, a predicted risk is instead a number that rises
#'   with the hazard.
#' * A model **overfits** if it follows the luck of its training rows, and so does worse on new
#'   ones.
#' * To **prune** a tree is to turn some of its inner nodes into leaves, so that it overfits less.
#' * The **complexity parameter**, `cp`, is the share of the root's risk that each split must save.
#' * **Cross-validation** divides the rows into parts, called **folds**. It fits a model without
#'   each fold in turn, and judges it on that fold.
#' * A figure's **standard error** is how much it would vary if it were found again from other rows.
#'
#' @section Many trees:
#' * An **ensemble** is a model that combines many trees.
#' * Each tree of a **forest** is grown on a random sample of the rows, its **bag**. The other rows
#'   are **out of bag** for that tree. A row's out-of-bag prediction comes from just the trees that
#'   did not see it, so the **out-of-bag error** is a fair one.
#' * **Boosting** grows small trees one after another, each to correct those before it. Each such
#'   step is a **round**, and the **learning rate** is the share of each correction that is kept.
#'
#' @section Classes:
#' * The **odds** of a class are its probability divided by that of the others. Their logarithm, the
#'   **log odds**, can be any number, and so is what many models add up.
#' * A class's **prior** is the share of the rows that it is taken to have before any predictor is
#'   seen.
#' * Probabilities are **calibrated** if, of the rows that are given 0.8, about 80% are of the
#'   class.
#'
#' @seealso [assess()] defines the figures by which models are judged.
#' @name coppice-glossary
NULL
