import sys

from gpusort_ray.cli import main

sys.exit(main())
