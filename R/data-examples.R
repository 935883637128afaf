#' Ozone and the weather in New York
#'
#' Daily measurements on 111 days from May to September 1973. The course's
#' regression tree is grown on them: see `vignette("ozone")`.
#'
#' @format A data frame with 111 rows:
#' \describe{
#'   \item{ozone}{Mean concentration, in parts per billion.}
#'   \item{radiation}{Solar radiation from 08:00 to 12:00, in langleys.}
#'   \item{temperature}{The day's highest, in degrees Fahrenheit.}
#'   \item{wind}{Mean speed at 07:00 and 10:00, in miles an hour.}
#' }
#' @source The table `environmental` of Deepayan Sarkar's lattice package
#'   (GPL >= 2), which credits Bruntz, S. M., Cleveland, W. S., Kleiner, B. and
#'   Warner, J. L. (1974), The dependence of ambient ozone on solar radiation,
#'   wind, temperature, and mixing height, *Symposium on Atmospheric Diffusion
#'   and Air Pollution*, 125-128.
#' @examples
#' plot(cart(ozone ~ ., ozone))
#' @name ozone
#' @docType data
#' @usage ozone
#' @keywords datasets
NULL

#' Simulated Atlantic hurricanes
#'
#' 209 **simulated** storms, none of them real. They were drawn to agree with
#' the figures that Komprdova (2012) prints for a table that we could not find:
#' the leaves' counts, the cuts, the classes' seasons and their mean `LATHUR`.
#' Tables were drawn until one gave the published tree, so finding that tree
#' here is no evidence for the method or for the science.
#' `vignette("hurricanes")` says how observed storms differ.
#'
#' @format A data frame with 209 rows:
#' \describe{
#'   \item{DATEDEPR, LATDEPR, LONDEPR}{When and where the storm became a
#'     tropical depression: the day of the year, degrees north and degrees
#'     west.}
#'   \item{DATEHUR, LATHUR, LONHUR}{When and where it became a hurricane.}
#'   \item{CLASS}{`TROP` if it grew by tropical processes alone (100 storms),
#'     and `BARO` if under baroclinic influence (109).}
#' }
#' @source Simulated by `data-raw/hurricanes_sim.R` in the package's repository.
#' @references Komprdova, K. (2012). *Rozhodovaci stromy a lesy*, example II,
#'   which follows Elsner, Lehmiller and Kimberlain (1996), *Journal of Climate*
#'   9, 2880.
#' @examples
#' plot(cart(CLASS ~ ., hurricanes_sim))
#' @name hurricanes_sim
#' @docType data
#' @usage hurricanes_sim
#' @keywords datasets
NULL
