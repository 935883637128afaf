# Makes data/ozone.rda from the lattice package's copy of the table.
ozone <- lattice::environmental
row.names(ozone) <- NULL
save(ozone, file = "data/ozone.rda", compress = "xz", version = 2L)
