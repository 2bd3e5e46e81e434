# Draws survey.svg from the stored medians. Run `gnuplot survey.gp` in this folder.
reset
set terminal svg size 1080,1020 font "sans,13" background "white"
set output "survey.svg"
set multiplot layout 3,3
set border 3
set tics nomirror
set grid linecolor "#dddddd"
set logscale x
set format x "10^{%T}"
unset mxtics
set yrange [0:*]
set offsets 0, 0, graph 0.25, 0
set key top right horizontal samplen 1
set linetype 1 linecolor "#0072b2" pointtype 7 pointsize 0.4
set linetype 2 linecolor "#d55e00" pointtype 9 pointsize 0.4
set style data points

# For each shape of a family, the peer's time and the contender's ratio to it.
ratios(family, contender, peer) = sprintf( \
    "< awk -F, '$2 ~ /^%s_/ { if ($3 == \"%s\") a[$2] = $4; if ($3 == \"%s\") b[$2] = $4 } END { for (k in a) print b[k], a[k] / b[k] }' benchmarks/*.csv | sort -n", \
    family, contender, peer)

set ylabel "Sumac over the peer"
set xlabel "the floor, µs"
do for [family in "axes segments"] {
    set title family
    plot ratios("survey_" . family, "sumac", "floor") title "plain", ratios("survey_" . family, "sumac_exact", "floor") title "exact"
}
set title "keys"; set xlabel "atomicAdd, µs"
plot ratios("survey_keys", "sumac", "atomic_add") linetype 2 title "exact"
set title "axes on the CPU"; set xlabel "a loop, µs"
plot ratios("cpu_survey_axes", "sumac", "loop") title "plain", ratios("cpu_survey_axes", "sumac_exact", "loop") title "exact"
set title "keys on the CPU"
plot ratios("cpu_survey_keys", "sumac", "loop") linetype 2 title "exact"
set title "block\\_axpy"; set xlabel "cuBLAS or OpenBLAS, µs"
plot ratios("survey_block_axpy", "sumac", "cublas") title "GPU", \
     ratios("cpu_survey_block_axpy", "sumac", "openblas") linecolor "#009e73" pointtype 5 pointsize 0.4 title "CPU"
set title "block\\_dot"
plot ratios("survey_block_dot", "sumac", "cublas") title "GPU", ratios("survey_block_dot", "sumac_exact", "cublas") title "exact", \
     ratios("cpu_survey_block_dot", "sumac", "openblas") linecolor "#009e73" pointtype 5 pointsize 0.4 title "CPU"
set xlabel "the floor, µs"
do for [family in "label clusters"] {
    set title family
    plot ratios("survey_" . family, "sumac", "floor") notitle
}
unset multiplot
