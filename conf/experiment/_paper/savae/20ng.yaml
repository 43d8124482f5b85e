metadata: true  # the paper says not, but its figures and its words say so: see docs/results.md
