# Prints about `megabytes` of text like that of `perf script` for a C++ server recorded with -g. Nothing is measured.
# The 5,000 stacks are the same for any length; the times, periods, threads, addresses and offsets vary.
function pick(n) { return int(rand() * n) }

function make_functions(i, type, scope) {
  split("std::vector<Row, std::allocator<Row> >|std::basic_string<char, std::char_traits<char> >|unsigned long|Key", types, "|")
  split("/opt/server/bin/server|/opt/server/lib/libstorage.so.3|/usr/lib/x86_64-linux-gnu/libstdc++.so.6.0.30", modules, "|")
  for (i = 0; i < functions; i++) {
    type = types[1 + pick(4)]
    scope = "server::" (i % 7 ? "query" : "(anonymous namespace)") "::Stage" i
    names[i] = i % 3 == 0 ? scope "::run" : i % 3 == 1 ? scope "<" type ">::next" : "std::_Function_handler<void (" type "), " scope ">::_M_invoke"
    module[i] = modules[1 + pick(3)]
  }
}

# Each stack branches off an earlier one, as in a real call tree.
function make_stacks(s, d, from, shared) {
  for (s = 0; s < stacks; s++) {
    from = pick(s)
    shared = s ? pick(depth[from]) : 0
    depth[s] = 15 + pick(35)
    for (d = 0; d < depth[s]; d++) frame[s * 64 + d] = d <= shared && s ? frame[from * 64 + d] : pick(functions)
  }
}

BEGIN {
  srand(1)
  functions = 3000
  stacks = 5000
  make_functions()
  make_stacks()
  while (bytes < megabytes * 1e6) {
    s = int(stacks * rand() ^ 2)
    thread = s % 4 * 2 + pick(2)
    time += rand() / 2000
    text = sprintf("worker %d  4100/%-5d [%03d] %12.6f: %10d cycles:u: \n", s % 4, 4101 + thread, pick(16), 5000 + time, 2e6 + pick(1e6))
    for (d = depth[s] - 1; d >= 0; d--) {
      f = frame[s * 64 + d]
      offset = d == depth[s] - 1 ? pick(1024) : frame[s * 64 + d + 1] % 4 * 200 + f % 200  # a caller is at one of its few calls
      text = text sprintf("\t%16x %s+0x%x (%s)\n", 65536 + f * 1024 + offset, names[f], offset, module[f])
    }
    print text
    bytes += length(text) + 1
  }
}
