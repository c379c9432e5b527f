# An empty package in two builds. The solver prefers the one that brings nvCOMP, and takes the other
# where no nvCOMP suits the driver or the environment's CUDA.
package:
  name: gpusort-nvcomp
  version: "1"

build:
  noarch: generic
  number: ${{ 1 if nvcomp == "present" else 0 }}
  string: ${{ nvcomp }}

requirements:
  run:
    - if: nvcomp == "present"
      then: libnvcomp 5.*

about:
  summary: Brings nvCOMP for gpusort wherever that can be installed
