# Draws scaling.svg from the stored medians. Run `gnuplot scaling.gp` in this folder.
reset
set terminal svg size 1080,1020 font "sans,13" background "white"
set output "scaling.svg"
set multiplot layout 3,3
set border 3
set tics nomirror
set grid linecolor "#dddddd"
set logscale xy
set format xy "10^{%T}"
set xtics 100
unset mxtics
set key top left reverse Left samplen 2
set linetype 1 linecolor "#0072b2" pointtype 7 pointsize 0.4
set linetype 2 linecolor "#009e73" pointtype 9 pointsize 0.4
set linetype 3 linecolor "#d55e00" pointtype 5 pointsize 0.4
set linetype 4 linecolor "#cc79a7" pointtype 13 pointsize 0.4
set style data linespoints

# The sizes of a family in order, each with its contender's figure.
column_of(family, contender, file) = sprintf( \
    "< sed -n 's/.*,scale_%s_\\([0-9]*\\),%s,/\\1 /p' benchmarks/%s.csv | sort -n", family, contender, file)
time_of(family, contender) = column_of(family, contender, "scaling")

set ylabel "µs"
set title "sum"; set xlabel "doubles"
plot time_of("sum", "sumac") title "Sumac", time_of("sum", "sumac_exact") title "Sumac, exact", \
     time_of("sum", "cub_copy") title "CUB"
set title "dot"
plot time_of("dot", "sumac") title "Sumac", time_of("dot", "sumac_exact") title "Sumac, exact", \
     time_of("dot", "cublas") title "cuBLAS"
set title "block\\_dot, 16 × 16"; set xlabel "doubles in a vector"
plot time_of("block_dot", "sumac") title "Sumac", time_of("block_dot", "cublas") linetype 3 title "cuBLAS"
set title "nine\\_point\\_sums"; set xlabel "sites of a square of doubles"
plot time_of("stencil", "sumac") title "Sumac", time_of("stencil", "copy") linetype 3 title "a copy"
set title "label"; set xlabel "sites of a square, p = 0.6"
plot time_of("label", "sumac") notitle
set title "keyed\\_sums, 1000 keys"; set xlabel "doubles"
plot time_of("keyed", "sumac") notitle
set title "slice\\_sums, 32 × 24 sums"
plot time_of("slices", "sumac") notitle

set title "The reducer's device memory"; set xlabel "size, as above"; set ylabel "MiB"
set yrange [1:*]
plot for [family in "label block_dot stencil"] column_of(family, "memory", "scaling_memory") title family noenhanced
unset multiplot
