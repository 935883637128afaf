# Installs coppice from this checkout, and fits two trees, a forest and a boosted model.
# Usage: Rscript tools/examples.R [folder for the plots]
source("tools/setup.R")
install_coppice()
library(coppice)

folder <- c(commandArgs(trailingOnly = TRUE), "example-plots")[1L]
dir.create(folder, showWarnings = FALSE, recursive = TRUE)

heading <- function(text) writeLines(c("", text, strrep("=", nchar(text))))

# PDF, because every build of R can write it without a display.
save_plots <- function(fit, name) {
  file <- file.path(normalizePath(folder), paste0(name, ".pdf"))
  grDevices::pdf(file, width = 7, height = 5)
  on.exit(grDevices::dev.off())
  plot(fit)
  plotcp(fit)
  file
}

heading("Ozone in New York: a regression tree")
set.seed(1)
ozone_tree <- cart(ozone ~ ., ozone)
print(ozone_tree)
printcp(ozone_tree)
cat("\nPruned by the rule of one standard error:\n")
print(prune(ozone_tree, rule = "1se"))
errors <- ozone_tree$cptable[nrow(ozone_tree$cptable), ]
cat(sprintf("\nR-squared of the full tree: %.2f, or %.2f by cross-validation\n",
            1 - errors[["rel error"]], 1 - errors[["xerror"]]))

heading("Simulated hurricanes: a classification tree")
set.seed(1)
storm_tree <- cart(CLASS ~ ., hurricanes_sim)
print(storm_tree)
printcp(storm_tree)
cat("\n")
confusion <- table(observed = hurricanes_sim$CLASS,
                   predicted = predict(storm_tree, type = "class"))
print(confusion)
cat("\nAccuracy on the training storms:\n")
print(round(diag(confusion) / rowSums(confusion), 2))

heading("Ozone again: a forest and a boosted model")
set.seed(1)
forest <- random_forest(ozone ~ ., ozone)
print(forest)
cat("\n")
boosted <- boosted_trees(ozone ~ ., ozone)
print(boosted)
cat("\n")
print(rank_models(tree = ozone_tree, forest, boosted))

heading("The trees and their cp plots are saved in")
writeLines(c(save_plots(ozone_tree, "ozone"),
             save_plots(storm_tree, "hurricanes")))
