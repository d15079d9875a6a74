# As it stands, this runs on the example data, from this folder in a copy of examples. Paths are
# relative to where Snakemake runs.

# A VCF or BCF for each chromosome, best indexed, under a name such as 2, chr2 or X. Any other key is
# an option of vcf2pairs that names a file: map, include, exclude, ancestral. The first chromosome
# gives each population's size, so it should be a long autosome.
chromosomes:
  chr1: { vcf: ../data/data.vcf.gz, map: ../data/genetic.map }

# A list of samples for each population, and any options of vcf2pairs that are its alone, such as
# options: [--demography, CEU.demo]
populations:
  north: { samples: north.txt }
  south: { samples: south.txt }

# Options of vcf2pairs for every job, and of tmrca-scan.
options: [--mu, 1.25e-8]
scan: --recent 4000 --window 100kb

# How many jobs to split each chromosome into. Some hundred thousand sites a job is efficient.
regions: 2
