// Armadillo, set up so that any thread may use it: it never prints, never calls R and starts no
// threads of its own. Include it through this header only, and only from source files.
//
// R's BLAS and LAPACK report a bad argument by raising an R error, which no worker survives. So
// hand decompositions only finite numbers, and use the forms that return false when they fail.
#pragma once

#define ARMA_DONT_USE_WRAPPER
#define ARMA_DONT_USE_OPENMP
#define ARMA_DONT_USE_ARPACK
#define ARMA_DONT_USE_SUPERLU
#define ARMA_DONT_PRINT_EXCEPTIONS
#define ARMA_WARN_LEVEL 0

#include <ostream>

namespace coppice {

// A stream without a buffer discards what it is given.
inline std::ostream& nowhere() {
  thread_local std::ostream stream(nullptr);
  return stream;
}

}  // namespace coppice

#define ARMA_COUT_STREAM coppice::nowhere()
#define ARMA_CERR_STREAM coppice::nowhere()

#include <armadillo>
