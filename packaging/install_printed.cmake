# Run at install time: installs the files that kiln itself prints, so they always match the program beside them.
function(install_printed path)
  cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/")
  cmake_path(GET path PARENT_PATH folder)
  message(STATUS "Installing: $ENV{DESTDIR}${path}")
  file(INSTALL DESTINATION "${folder}" TYPE DIRECTORY MESSAGE_NEVER FILES "")
  execute_process(COMMAND "${kiln}" ${ARGN} OUTPUT_FILE "$ENV{DESTDIR}${path}" COMMAND_ERROR_IS_FATAL ANY)
  file(CHMOD "$ENV{DESTDIR}${path}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} "${path}" PARENT_SCOPE)
endfunction()

# Debian's zsh looks in one folder under /usr, and in another under /usr/local.
set(zsh_folder site-functions)
if(CMAKE_INSTALL_PREFIX MATCHES "^/usr/?$" OR CMAKE_INSTALL_PREFIX MATCHES "/_CPack_Packages/")
  set(zsh_folder vendor-completions)
endif()

install_printed("${man}/man1/kiln.1.gz" man COMMAND gzip -9n)
install_printed("${data}/kiln/kiln.schema.json" schema)
install_printed("${data}/bash-completion/completions/kiln" completion bash)
install_printed("${data}/zsh/${zsh_folder}/_kiln" completion zsh)
install_printed("${data}/fish/vendor_completions.d/kiln.fish" completion fish)
