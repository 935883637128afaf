skip_if_not_installed("data.tree")

test_each_model("data.tree gets every node of a tree, in its place", function(model, response) {
  fit <- model$fit(y ~ ., contract_table(response))
  if (!inherits(fit, c("coppice_tree", "coppice_adtree"))) {
    return(expect_error(data.tree::as.Node(fit), "single tree", class = "coppice_error"))
  }
  root <- data.tree::as.Node(fit)
  nodes <- tree_nodes(fit)
  nodes <- nodes[match(root$Get("node"), nodes$node), ]
  expect_equal(root$totalCount, nrow(tree_nodes(fit)))
  expect_equal(as.integer(root$Get(function(node) node$parent$node)), nodes$parent)
  expect_equal(unname(root$Get("isLeaf")), nodes$is_leaf)
  expect_equal(unname(root$Get("n")), nodes$n)
  expect_equal(unname(root$Get("prediction")), as.vector(nodes$prediction))
})

test_that("a node is reached by the conditions that lead to it", {
  root <- data.tree::as.Node(c45(play ~ ., weather))
  expect_identical(root$name, "play")
  leaf <- data.tree::Climb(root, "outlook = overcast")
  expect_identical(list(leaf$prediction, leaf$n), list("yes", 4L), ignore_attr = TRUE)
  expect_output(print(root, "prediction"), "outlook = overcast +yes")
})

test_that("a reserved word, a bare root, several responses and a forest's tree are taken", {
  root <- data.tree::as.Node(cart(cbind(mpg, qsec) ~ ., mtcars, method = "mrt"))
  expect_equal(root$prediction, colMeans(mtcars[c("mpg", "qsec")]))
  expect_no_warning(root <- data.tree::as.Node(cart(height ~ weight, women)))
  expect_identical(root$name, "height")
  expect_equal(root$prediction, mean(women$height))
  tree <- forest_tree(random_forest(mpg ~ ., mtcars, ntree = 2), 2L, mtcars)
  expect_equal(data.tree::as.Node(tree)$leafCount, sum(tree_nodes(tree)$is_leaf))
})
