# The figures of Komprdova (2012), Patera (2008) and the Lviv guide (2012).

# The texts round or cut to three places.
expect_printed <- function(computed, printed) {
  expect_length(computed, length(printed))
  expect_lt(max(abs(computed - printed)), 0.001)
}

test_that("Gini tells apart two splits that misclassification cannot", {
  rows <- data.frame(
    y = rep(c("A", "B"), each = 200L),
    d1 = rep(c("l", "r", "l", "r"), c(150, 50, 50, 150)),
    d2 = rep(c("l", "r", "l"), c(100, 100, 200))
  )
  expect_printed(split_scores(y ~ ., rows, "gini")$impurity, c(0.375, 0.3333))
  expect_equal(split_scores(y ~ ., rows, "accuracy")$impurity, c(0.25, 0.25))
  expect_identical(split_variables(stump(y ~ ., rows, criterion = "gini")), "d2")
})

test_that("the weather table has Patera's entropies and ratios", {
  scores <- split_scores(play ~ ., weather)
  expect_identical(scores$variable, names(weather)[1:4])
  expect_printed(scores$impurity + scores$gain, rep(0.940, 4L))
  expect_printed(scores$impurity, c(0.6935, 0.9111, 0.7885, 0.8922))
  expect_printed(scores$gain, c(0.2467, 0.0292, 0.1518, 0.0481))
  expect_printed(mean(scores$gain), 0.119)
  # The text misprints the second as 1.577.
  expect_printed(scores$split_info, c(1.5774, 1.5567, 1, 0.9852))
  expect_printed(scores$gain_ratio, c(0.1564, 0.0188, 0.1518, 0.0488))
})

test_that("the weather table has Patera's Gini indices", {
  scores <- split_scores(play ~ ., weather, "gini")
  expect_printed(scores$impurity + scores$gain, rep(0.459, 4L))
  expect_printed(scores$impurity, c(0.3429, 0.4405, 0.3673, 0.4286))
  expect_printed(scores$gain, c(0.1163, 0.0187, 0.0918, 0.0306))
})

test_that("ID3, C4.5 and Gini all give the weather tree", {
  fits <- list(id3(play ~ ., weather), c45(play ~ ., weather),
               id3(play ~ ., weather, criterion = "gain_ratio"),
               id3(play ~ ., weather, criterion = "gini"))
  for (fit in fits) {
    expect_identical(split_variables(fit), c("outlook", "humidity", "windy"))
    expect_identical(leaf_lines(fit), c(
      "humidity = high: no (3)", "humidity = normal: yes (2)",
      "outlook = overcast: yes (4)", "windy = no: yes (3)", "windy = yes: no (2)"
    ))
  }
})

test_that("C4.5 compares only the variables of at least mean gain", {
  root <- subset(growth_steps(c45(play ~ ., weather))$candidates, node == 1L)
  expect_identical(root$variable[root$eligible], c("outlook", "humidity"))
  expect_printed(root$gain_ratio[root$eligible], c(0.156, 0.152))
})

test_that("the electronics table has the Lviv guide's gains and tree", {
  expect_printed(split_scores(buys_computer ~ ., electronics)$gain,
                 c(0.246, 0.029, 0.151, 0.048))
  nodes <- tree_nodes(id3(buys_computer ~ ., electronics))
  inner <- nodes[!nodes$is_leaf, ]
  expect_identical(inner$variable, c("age", "student", "credit_rating"))
  expect_identical(inner$condition, c(NA, 'age = "<=30"', 'age = ">40"'))
})

test_that("a branch with no rows takes its parent's majority", {
  days <- subset(weather, outlook != "overcast" & play == "yes" |
                   outlook == "sunny")
  nodes <- tree_nodes(id3(play ~ outlook, days))
  expect_identical(nodes$n, c(8L, 5L, 0L, 3L))
  expect_identical(as.character(nodes$prediction), c("yes", "no", "yes", "yes"))
})

mushroom_leaves <- c(
  paste0("odor = ", c(
    "ALMOND: EDIBLE (400)", "ANISE: EDIBLE (400)", "PUNGENT: POISONOUS (256)",
    "CREOSOTE: POISONOUS (192)", "FOUL: POISONOUS (2160)",
    "FISHY: POISONOUS (576)", "SPICY: POISONOUS (576)", "MUSTY: POISONOUS (48)"
  )),
  paste0("spore_print_color = ", c(
    "BROWN: EDIBLE (1472)", "BLACK: EDIBLE (1424)", "CHOCOLATE: EDIBLE (48)",
    "GREEN: POISONOUS (72)", "YELLOW: EDIBLE (48)", "ORANGE: EDIBLE (48)",
    "BUFF: EDIBLE (48)"
  )),
  "gill_size = BROAD: EDIBLE (528)", "gill_spacing = CLOSE: POISONOUS (32)"
)

test_that("plain gain ratio gives the printed mushroom tree", {
  mushrooms <- reference_table("mushroom-8416.csv")
  fit <- id3(class ~ . - stalk_root, mushrooms, criterion = "gain_ratio")
  inner <- subset(tree_nodes(fit), !is_leaf)
  expect_identical(inner$variable, c("odor", "spore_print_color", "veil_color",
                                     "gill_size", "gill_spacing", "bruises"))
  expect_identical(inner$n, c(8416L, 3808L, 648L, 640L, 112L, 80L))
  expect_setequal(leaf_lines(fit), c(
    mushroom_leaves, "veil_color = YELLOW: POISONOUS (8)",
    "bruises = BRUISES: POISONOUS (8)", "bruises = NO: EDIBLE (72)"
  ))
  expect_identical(sum(residuals(fit)), 0)
})

test_that("C4.5's rule gives the other mushroom tree", {
  mushrooms <- reference_table("mushroom-8416.csv")
  for (prune in c(FALSE, TRUE)) {
    fit <- c45(class ~ . - stalk_root, mushrooms, prune = prune)
    expect_identical(split_variables(fit), c(
      "odor", "spore_print_color", "gill_size", "gill_spacing", "population"
    ))
    expect_setequal(leaf_lines(fit), c(
      mushroom_leaves, "population = CLUSTERED: POISONOUS (16)",
      "population = SEVERAL: EDIBLE (72)"
    ))
    expect_identical(sum(residuals(fit)), 0)
  }
  white <- subset(growth_steps(fit)$candidates, node == 16L)
  best <- white[which.max(white$gain_ratio), ]
  expect_identical(best$variable, "veil_color")
  expect_false(best$eligible)
})

test_that("the published hurricane tree can be made by hand", {
  fit <- manual_tree(CLASS ~ ., hurricanes_sim, splits = list(
    "1" = ~ LATHUR <= 23.5, "3" = ~ LATDEPR <= 19.85, "4" = ~ LATDEPR <= 17.35
  ))
  leaves <- subset(growth_steps(fit)$nodes, is_leaf)
  expect_equal(leaves$counts, cbind(BARO = c(9, 20, 3, 77), TROP = c(80, 6, 12, 2)))

  storms <- subset(reference_table("hurricanes-observed.csv"),
                   YEAR >= 1950 & YEAR <= 1993 & WINDDEPR < 34)
  expect_identical(sum(predict(fit, storms) == storms$CLASS), 179L)
  leaves <- subset(growth_steps(update(fit, data = storms))$nodes, is_leaf)
  expect_equal(leaves$counts, cbind(BARO = c(14, 19, 4, 74), TROP = c(75, 6, 11, 4)))
})
