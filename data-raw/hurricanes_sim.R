# Makes data/hurricanes_sim.rda: 209 simulated storms that agree with the
# counts, cuts, means and seasons in Komprdova (2012), example II. Tables are
# drawn until rpart finds the published tree in one.

# A row for each class in each published leaf, with the limits that the leaf
# puts on the two latitudes, and the means that we draw them around.
groups <- utils::read.table(header = TRUE, text = "
  leaf CLASS  n hur_low hur_high hur_mean depr_low depr_high depr_mean
     1  BARO  9    16.0     23.4     20.5     10.0      23.0      17.0
     1  TROP 80    10.5     23.4     17.0      8.0      23.0      14.0
     2  BARO 77    23.6     44.0     30.1     19.9      38.0      25.5
     2  TROP  2    23.6     30.0     26.0     19.9      25.0      22.0
     3  BARO 20    23.6     36.0     26.0     10.0      17.3      14.5
     3  TROP  6    23.6     30.0     25.0     10.0      17.3      14.5
     4  BARO  3    23.6     32.0     26.0     17.4      19.8      18.6
     4  TROP 12    23.6     30.0     25.0     17.4      19.8      18.6
")
plan <- groups[rep(seq_len(nrow(groups)), groups$n), ]

# A cut falls midway between two storms, so one stands on each side of each.
nth <- function(group, n) sum(groups$n[seq_len(group - 1L)]) + n
plan[c(nth(2, 1), nth(3, 1)), c("hur_low", "hur_high")] <- c(23.4, 23.6)
plan[c(nth(5, 1), nth(8, 1), nth(8, 2), nth(3, 2)),
     c("depr_low", "depr_high")] <- c(17.3, 17.4, 19.8, 19.9)

draw_between <- function(mean, sd, low, high) {
  share <- stats::runif(nrow(plan), stats::pnorm(low, mean, sd),
                        stats::pnorm(high, mean, sd))
  round(stats::qnorm(share, mean, sd), 1L)
}

draw_storms <- function() {
  is_baro <- plan$CLASS == "BARO"
  lat_hur <- draw_between(plan$hur_mean, ifelse(is_baro, 4.5, 3.5),
                          plan$hur_low, plan$hur_high)
  # Storms drift north, so a depression lies south of its hurricane.
  lat_depr <- draw_between((plan$depr_mean + lat_hur - 4) / 2, 2.8,
                           plan$depr_low, pmin(plan$depr_high, lat_hur))
  lon_depr <- draw_between(ifelse(is_baro, 65, 54), 17, 18, 95)
  date_depr <- round(draw_between(ifelse(is_baro, 250, 249),
                                  ifelse(is_baro, 48, 22),
                                  ifelse(is_baro, 130, 195),
                                  ifelse(is_baro, 350, 298)))
  days <- 1 + stats::rpois(nrow(plan), 1 + (lat_hur - lat_depr) / 3)
  westward <- days * ifelse(lat_depr < 20, 2.8, 0.2)
  data.frame(
    DATEDEPR = as.integer(date_depr), LATDEPR = lat_depr, LONDEPR = lon_depr,
    DATEHUR = as.integer(date_depr + days), LATHUR = lat_hur,
    LONHUR = draw_between(pmin(lon_depr + westward, 95), 4, 22, 97),
    CLASS = factor(plan$CLASS)
  )
}

has_published_means <- function(storms) {
  all(round(tapply(storms$LATHUR, storms$CLASS, mean), 1L) == c(29.1, 18.8))
}

has_published_seasons <- function(storms) {
  month <- as.POSIXlt(as.Date("2001-01-01") + storms$DATEHUR - 1L)$mon + 1L
  setequal(month[storms$CLASS == "BARO"], 5:12)
}

has_published_tree <- function(storms) {
  fit <- rpart::rpart(CLASS ~ ., storms, xval = 0, maxcompete = 0,
                      maxsurrogate = 0)
  identical(rownames(fit$splits), c("LATHUR", "LATDEPR", "LATDEPR")) &&
    all(abs(fit$splits[, "index"] - c(23.5, 19.85, 17.35)) < 1e-9) &&
    nrow(unique(cbind(fit$where, plan$leaf))) == 4L
}

set.seed(1996)
repeat {
  storms <- draw_storms()
  if (has_published_means(storms) && has_published_seasons(storms) &&
        has_published_tree(storms)) {
    break
  }
}
hurricanes_sim <- storms[order(storms$DATEDEPR), ]
row.names(hurricanes_sim) <- NULL
save(hurricanes_sim, file = "data/hurricanes_sim.rda", compress = "xz",
     version = 2L)
