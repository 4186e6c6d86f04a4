#include "support/random_types.h"

namespace mpitrace::test {
namespace {

Json type_made_by(std::string_view implementation, const std::string& calls) {
  const Report report = analyze(Json{{"implementation", implementation}}.dump() + "\n" + calls);
  EXPECT_THAT(report.problems(), IsEmpty());
  return report.column("type").back();
}

TEST(Datatype, random_nested_types_match_their_listed_typemaps) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    const RandomTypes types(seed, 1500, true);
    const Json replayed = analyze_text(types.trace("openmpi")).column("type");
    ASSERT_EQ(replayed.size(), types.layouts.size());
    for (size_t i = 0; i < replayed.size(); ++i)
      ASSERT_EQ(replayed[i], types.layouts[i]) << "seed " << seed << ", type " << i;
  }
}

TEST(Datatype, a_darray_of_a_quadrillion_elements_has_a_closed_form) {
  EXPECT_TRUE(has(
      type_made_by("mpich",
                   "0 Type_create_darray_c size=6 rank=5 ndims=2 array_of_gsizes=[1000000000,1000000] "
                   "array_of_distribs=[MPI_DISTRIBUTE_CYCLIC,MPI_DISTRIBUTE_BLOCK] array_of_dargs=[7,-49767] "
                   "array_of_psizes=[3,2] order=56 oldtype=MPI_DOUBLE newtype=t"),
      "{size: 1333333316000000, lb: 0, extent: 8000000000000000}"));
}

TEST(Datatype, bounds_follow_the_named_library) {
  const std::string hvector =
      "0 Type_create_hvector count=2 blocklength=1 stride=5 oldtype=MPI_INT newtype=t";
  EXPECT_EQ(type_made_by("openmpi", hvector)["extent"], 12);
  EXPECT_EQ(type_made_by("mpich", hvector)["extent"], 9);
}

TEST(Datatype, mpich_pads_a_struct_unless_it_repeats_one_datatype) {
  const std::string start =
      "0 Type_contiguous count=2 oldtype=MPI_INT newtype=a\n0 Type_contiguous count=2 oldtype=MPI_INT "
      "newtype=b\n"
      "0 Type_create_struct count=2 array_of_blocklengths=[1,1] array_of_displacements=[0,9] newtype=t "
      "array_of_types=";
  EXPECT_EQ(type_made_by("mpich", start + "[a,a]")["extent"], 17);
  EXPECT_EQ(type_made_by("mpich", start + "[a,b]")["extent"], 20);
}

TEST(Datatype, markers_set_the_bounds_of_an_mpi_1_struct) {
  EXPECT_TRUE(
      has(type_made_by("mpich-legacy",
                       "0 Type_struct count=3 array_of_blocklengths=[1,1,1] array_of_displacements=[-3,0,6] "
                       "array_of_types=[MPI_LB,MPI_INT,MPI_UB] newtype=t"),
          "{size: 4, lb: -3, extent: 9, true_lb: 0, true_extent: 4}"));
}

TEST(Datatype, fortran_kinds_have_their_sizes) {
  EXPECT_EQ(type_made_by("mpich", "0 Type_create_f90_real p=15 r=MPI_UNDEFINED newtype=t")["size"], 8);
  EXPECT_EQ(type_made_by("mpich", "0 Type_create_f90_complex p=6 r=30 newtype=t")["size"], 8);
  EXPECT_EQ(type_made_by("mpich", "0 Type_create_f90_integer r=4 newtype=t")["size"], 2);
  EXPECT_EQ(type_made_by("mpich",
                         "0 Type_match_size typeclass=MPI_TYPECLASS_REAL size=8 datatype=MPI_REAL8")["size"],
            8);
}

TEST(Datatype, a_parent_outlives_its_freed_member_and_a_handle_is_reused) {
  const Report report = analyze(R"(
    0 Type_contiguous count=3 oldtype=MPI_INT newtype=a
    0 Type_contiguous count=2 oldtype=a newtype=b
    0 Type_free datatype=a
    0 Type_contiguous count=1 oldtype=MPI_CHAR newtype=a
    0 Type_commit datatype=a
    0 Type_commit datatype=b
    0 Send count=1 datatype=a dest=1 tag=0
    0 Send count=1 datatype=b dest=1 tag=0)");
  EXPECT_EQ(report.column("send_bytes"), value_of("[1, 24]"));
}

TEST(Datatype, a_type_may_be_nested_100000_deep) {
  std::string trace = R"({"call":"MPI_Type_dup","args":{"oldtype":"MPI_INT","newtype":100000}})";
  for (int handle = 100'000; handle < 200'000; ++handle) {
    trace +=
        "\n"
        R"({"call":"MPI_Type_contiguous","args":{"count":1,"oldtype":)" +
        std::to_string(handle) + R"(,"newtype":)" + std::to_string(handle + 1) + "}}";
  }
  ReportOptions options;
  options.calls = ReportOptions::Calls::kLeftOut;
  const Report report(Scratch().write("deep.jsonl", trace), {}, options);
  EXPECT_THAT(report.problems(), IsEmpty());
  for (const Json& type : report["types"]) EXPECT_EQ(type["max_size"], 4);
}

TEST(Datatype, a_forbidden_darray_is_an_error_that_names_the_argument) {
  const Report report = analyze(
      "0 Type_create_darray size=2 rank=0 ndims=1 array_of_gsizes=[10] "
      "array_of_distribs=[MPI_DISTRIBUTE_BLOCK] "
      "array_of_dargs=[4] array_of_psizes=[2] order=MPI_ORDER_C oldtype=MPI_INT newtype=t");
  EXPECT_EQ(
      report.message("invalid-argument"),
      "MPI_Type_create_darray: array_of_dargs[0] is 4, but 2 blocks of that length can't cover 10 elements");
  EXPECT_TRUE(has(report.entry(0, 0), "{type: {size: null}}"));
}

TEST(Datatype, an_undistributed_dimension_over_several_ranks_is_sized_as_libraries_do) {
  const std::string start =
      "0 Type_create_darray size=2 rank=1 ndims=1 array_of_gsizes=[9] "
      "array_of_distribs=[MPI_DISTRIBUTE_NONE] "
      "array_of_dargs=[0] array_of_psizes=[2] oldtype=MPI_BYTE newtype=t order=";
  const Report report = analyze(start + "MPI_ORDER_C\n" + start + "MPI_ORDER_FORTRAN");
  EXPECT_EQ(report.column("type")[0]["size"], 4);
  EXPECT_EQ(report.column("type")[1]["size"], 9);
  EXPECT_THAT(report.problems(), ElementsAre("undistributed-dimension"));
}

}  // namespace
}  // namespace mpitrace::test
