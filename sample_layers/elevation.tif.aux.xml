<PAMDataset>
  <PAMRasterBand band="1">
    <Description>elevation</Description>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">31063</MDI>
      <MDI key="STATISTICS_MAXIMUM">45239</MDI>
      <MDI key="STATISTICS_MEAN">36680.37541875</MDI>
      <MDI key="STATISTICS_STDDEV">3454.3004526665</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">100</MDI>
    </Metadata>
  </PAMRasterBand>
</PAMDataset>
