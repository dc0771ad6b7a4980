cmake_minimum_required(VERSION 3.19)
project(engine LANGUAGES CXX)
find_package(ghostlight 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(engine engine.cpp)
target_compile_features(engine PRIVATE cxx_std_20)
target_link_libraries(engine PRIVATE ghostlight::static Threads::Threads)
