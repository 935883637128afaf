#' Fourteen days of weather
#'
#' The made-up table on which Quinlan introduced ID3: whether the weather suits
#' a game.
#'
#' @format A data frame with 14 rows and the factors `outlook`, `temperature`,
#'   `humidity`, `windy` and the class, `play`.
#' @source Quinlan, J. R. (1986). Induction of decision trees. *Machine
#'   Learning*, 1, 81-106; as given in table 3.1 of Patera (2008), *Rozhodovaci
#'   stromy*.
#' @examples
#' id3(play ~ ., weather)
#' @name weather
#' @docType data
#' @usage weather
#' @keywords datasets
NULL

#' Fourteen customers of an electronics shop
#'
#' The made-up AllElectronics table: whether a customer buys a computer. Row for
#' row, it is [weather] under other names.
#'
#' @format A data frame with 14 rows and the factors `age`, `income`, `student`,
#'   `credit_rating` and the class, `buys_computer`.
#' @source Han, J. and Kamber, M., *Data Mining: Concepts and Techniques*; as
#'   given in table 1 of a laboratory guide to ID3 (Lviv, 2012).
#' @examples
#' id3(buys_computer ~ ., electronics)
#' @name electronics
#' @docType data
#' @usage electronics
#' @keywords datasets
NULL
