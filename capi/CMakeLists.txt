# Builds the C interface with cargo, and installs it for CMake and pkg-config.
cmake_minimum_required(VERSION 3.19)
project(ghostlight VERSION 0.1.0 LANGUAGES C)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(GHOSTLIGHT_BUILT "" CACHE PATH "A folder where cargo has built the libraries already")
if(NOT GHOSTLIGHT_BUILT)
    set(GHOSTLIGHT_BUILT ${CMAKE_BINARY_DIR}/cargo/release)
    add_custom_target(libraries ALL USES_TERMINAL COMMAND cargo build --release
        --manifest-path ${CMAKE_CURRENT_SOURCE_DIR}/Cargo.toml --target-dir ${CMAKE_BINARY_DIR}/cargo)
endif()

set(STATIC_NAME ${CMAKE_STATIC_LIBRARY_PREFIX}ghostlight${CMAKE_STATIC_LIBRARY_SUFFIX})
set(SHARED_NAME ${CMAKE_SHARED_LIBRARY_PREFIX}ghostlight${CMAKE_SHARED_LIBRARY_SUFFIX})
if(WIN32)
    set(SYSTEM_LIBRARIES ws2_32 userenv ntdll)
    install(FILES ${GHOSTLIGHT_BUILT}/ghostlight.dll.lib TYPE LIB)
else()
    set(SYSTEM_LIBRARIES pthread dl m)
endif()
list(JOIN SYSTEM_LIBRARIES " -l" SYSTEM_FLAGS)
file(RELATIVE_PATH UP /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)

configure_file(ghostlight.pc.in ghostlight.pc @ONLY)
configure_package_config_file(ghostlight-config.cmake.in ghostlight-config.cmake
    INSTALL_DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/ghostlight)
write_basic_package_version_file(ghostlight-config-version.cmake COMPATIBILITY SameMinorVersion)

install(FILES include/ghostlight.h TYPE INCLUDE)
install(FILES ${GHOSTLIGHT_BUILT}/${STATIC_NAME} ${GHOSTLIGHT_BUILT}/${SHARED_NAME} TYPE LIB)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ghostlight.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ghostlight-config.cmake
    ${CMAKE_CURRENT_BINARY_DIR}/ghostlight-config-version.cmake
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/ghostlight)
