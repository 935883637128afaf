# What pdp and vip ask of a model. shapviz takes shap_values() as they are.

# Without this, pdp takes every model that it does not know for a regression.
#' @rawNamespace S3method(pdp::get_task, coppice_model, pdp_task)
pdp_task <- function(object) {
  if ("prob" %in% outcome_of(check_model(object))$types) "classification" else "regression"
}

#' @rawNamespace S3method(vip::vi_model, coppice_model, vip_importance)
vip_importance <- function(object, ...) {
  found <- importance_without_rows(object, ...)
  table <- as_tidy_table(list(Variable = found$variable,
                              Importance = found$importance))
  structure(table, type = attr(found, "type"), class = c("vi", class(table)))
}

# A model that another package fitted cannot find its rows through its call, so unless told
# otherwise it gives the measure that needs none.
importance_without_rows <- function(fit, ...) {
  if (...length() == 0L) {
    return(variable_importance(fit, type = own_importance(check_model(fit))$type))
  }
  variable_importance(fit, ...)
}
