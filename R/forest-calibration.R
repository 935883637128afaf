calibration_link <- function(fit) list()
check_ported_dots <- function(advice, ...) check_dots_empty(...)
check_ported_type <- function(type) NULL
new_rows_advice <- ""
