# Draws accuracy.svg from the stored medians and errors. Run `gnuplot accuracy.gp` in this folder.
set terminal svg size 900,380 font "sans,13" background "white"
set output "accuracy.svg"
set multiplot layout 1,2
set border 3
set bmargin 4
set tics nomirror
set grid ytics linecolor "#cccccc"
set style line 1 linecolor "#0072b2" pointtype 7 pointsize 0.45
set style line 2 linecolor "#e69f00" pointtype 5 pointsize 0.45
set style line 3 linecolor "#009e73" pointtype 9 pointsize 0.55

set title "Error of a dot of 10,000 terms"
set xlabel "condition number"
set ylabel "relative error"
set logscale xy
set format xy "10^{%T}"
set xrange [1:1e48]
set yrange [1e-20:1e4]
set xtics 1e8
set ytics 1e4
unset mxtics
unset mytics
set key at graph 1.04, 0.48 samplen 1
set datafile separator comma
plot "benchmarks/error.csv" skip 1 using 1:2 linestyle 1 title "double\\_precision", \
     "" skip 1 using 1:3 linestyle 2 title "double\\_double", \
     "" skip 1 using 1:4 linestyle 3 title "exact"

time_of(case, contender) = real(system(sprintf( \
    "sed -n 's/.*,%s,%s,//p' benchmarks/gpu.csv benchmarks/cpu.csv", case, contender)))
array cases = ["sum_2p17", "sum_2p28", "dot_2p28", "dot_L32", "cpu_dot_2p26"]
array contenders = ["sumac", "sumac_double_double", "sumac_exact"]
set title "Time against double precision"
unset xlabel
unset ylabel
unset logscale
unset key
set format xy "%g"
set xrange [0.5:5.5]
set yrange [0:*]
set ytics 0.2
set xtics ("sum\n2^{17}" 1, "sum\n2^{28}" 2, "dot\n2^{28}" 3, "complex\ndot, 32^4" 4, "CPU dot\n2^{26}" 5) scale 0
set boxwidth 0.25
set style fill solid noborder
plot for [k = 1:3] cases using ($1 + (k - 2) * 0.27):(time_of(cases[$1], contenders[k]) / time_of(cases[$1], "sumac")) \
     with boxes linestyle k
unset multiplot
