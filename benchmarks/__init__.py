"""geo_rough beside its peers. docs/benchmarks.md has the results and the method."""
