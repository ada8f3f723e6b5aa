<PAMDataset>
  <PAMRasterBand band="1">
    <Description>land_cover</Description>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">1</MDI>
      <MDI key="STATISTICS_MAXIMUM">6</MDI>
      <MDI key="STATISTICS_MEAN">3.0234375</MDI>
      <MDI key="STATISTICS_STDDEV">1.1661799533493</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">100</MDI>
    </Metadata>
  </PAMRasterBand>
</PAMDataset>
