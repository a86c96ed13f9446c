# Turns text with the colours of kbguard's report into an SVG of a terminal that shows it.
BEGIN {
  COLUMNS = 102; CELL = 8.5; LEADING = 19; MARGIN = 18
  colours["1"] = "#ffffff"; colours["1;31"] = "#ff7b72"; colours["1;33"] = "#e3b341"
  colours["1;34"] = "#79c0ff"; colours["1;36"] = "#56d4dd"
}

function escaped(text) {
  gsub(/&/, "\\&amp;", text); gsub(/</, "\\&lt;", text); gsub(/>/, "\\&gt;", text)
  return text
}

function end_row() {
  rows++
  if (row != "")
    body = body sprintf("<text x=\"%d\" y=\"%d\">%s</text>\n", MARGIN, MARGIN + rows * LEADING - 5, row)
  row = ""; column = 0
}

function put(text) {
  column += length(text)
  if (style in colours)
    row = row "<tspan fill=\"" colours[style] "\" font-weight=\"bold\">" escaped(text) "</tspan>"
  else
    row = row escaped(text)
}

# A long line is broken at its last blank that fits.
function flow(text,    fitting) {
  while (column + length(text) > COLUMNS) {
    fitting = substr(text, 1, COLUMNS - column)
    if (match(fitting, / [^ ]*$/)) fitting = substr(fitting, 1, RSTART)
    put(fitting)
    end_row()
    text = substr(text, length(fitting) + 1)
  }
  if (text != "") put(text)
}

{
  parts = split($0, part, "\033")
  flow(part[1])
  for (i = 2; i <= parts; i++) {
    style = substr(part[i], 2, index(part[i], "m") - 2)
    flow(substr(part[i], index(part[i], "m") + 1))
  }
  end_row()
}

END {
  width = COLUMNS * CELL + 2 * MARGIN; height = rows * LEADING + 2 * MARGIN
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n", width, height, width, height
  print "<style>text { white-space: pre }</style>"
  print "<rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#161b22\"/>"
  print "<g font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', monospace\" font-size=\"14\" fill=\"#c9d1d9\" xml:space=\"preserve\">"
  printf "%s</g>\n</svg>\n", body
}
