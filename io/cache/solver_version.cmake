# Run by the build: writes OUTPUT, which defines solver_version() from VERSION and a digest of the files under CORE.
file(GLOB_RECURSE names RELATIVE ${CORE} ${CORE}/*.cpp ${CORE}/*.h)
list(SORT names)
foreach(name ${names})
  file(READ ${CORE}/${name} text)  # as text, so that a checkout with CRLF gives the same digest
  string(SHA256 digest "${digest}${name}${text}")
endforeach()
string(SUBSTRING ${digest} 0 12 digest)
file(WRITE ${OUTPUT} "#include <string_view>
namespace kiln {
std::string_view solver_version() { return \"${VERSION}+${digest}\"; }
}
")
